"""Recognising and editing a solid by its faces alone, with no history to go by."""

from modello.kernel.geometry.direct.face_edits import move_faces, resize_fillets
from modello.kernel.geometry.direct.hole_edits import move_holes, resize_holes
from modello.kernel.geometry.direct.recognising import recognise
from modello.kernel.geometry.direct.removing import remove_faces

__all__ = ["move_faces", "move_holes", "recognise", "remove_faces", "resize_fillets", "resize_holes"]
