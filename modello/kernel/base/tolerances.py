"""Every tolerance that geometry is judged by."""

# In space

TOUCH = 1e-6  # mm: points closer than this are one point
PARALLEL = 1e-9  # directions whose dot product is this close to 1 are parallel

# In a sketch's plane, in pictures and in replies
