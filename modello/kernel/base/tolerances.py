"""Every tolerance that geometry is judged by."""

# In space

TOUCH = 1e-6  # mm: points closer than this are one point
PARALLEL = 1e-9  # directions whose dot product is this close to 1 are parallel

# In a sketch's plane, in pictures and in replies

ROUND_OFF = 1e-9  # what arithmetic may leave in a number, or as a share of it: of millimetres, degrees or a count
NEAR_ZERO = 1e-12  # a smaller number is zero, and this one stands for zero in a divisor
LAST_DIGITS = 1e-14  # as a share of a number: finer than this, a double cannot be improved
NO_TURN = 1e-5  # degrees: a smaller turn is no corner, and no arc
SQUARE = 1e-6  # the cosine up to which two directions are at right angles, and the sine for parallel ones
EDGE_ON = 1e-3  # the sine up to which a direction runs along a plane, and does not usefully meet it

ON_PLANE = 1e-3  # mm: how far off its plane a point may be typed
AS_SHOWN = 1e-4  # mm: the rounding of places in replies and names
SAME_SIZE = 1e-6  # as a share: sizes that differ by less are equal
SAME_VOLUME = 1e-5  # as a share: how closely the volumes of a solid's parts must add up to its own
ROUGH_AREA = 1e-3  # as a share: how well an area is known from points along its splines

OFFSET_FIT = 1e-5  # mm: how closely the offset of a spline or an ellipse is followed
DRAWING_FIT = 1e-3  # mm: how closely an exported drawing follows a curve that its format lacks
BESIDE = 1e-8  # mm: how far beside a curve its side is probed
SAME_SOLUTION = 1e-5  # mm: a sketch's solutions that differ by less are one
SINGULAR = 1e-7  # a smaller singular value of a sketch's Jacobian counts as zero

SECTION_LIFT = 1e-5  # mm: a picture is cut this far behind its section plane, so that no face fights with the cap
NO_PIXELS = 1e-7  # a triangle of fewer square pixels is not drawn
