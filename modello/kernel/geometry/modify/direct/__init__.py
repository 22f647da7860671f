"""Editing a solid by its faces alone, with no history to go by."""

from modello.kernel.geometry.modify.direct.face_edits import move_faces, resize_fillets
from modello.kernel.geometry.modify.direct.hole_edits import move_holes, resize_holes
from modello.kernel.geometry.modify.direct.removing import remove_faces

__all__ = ["move_faces", "move_holes", "remove_faces", "resize_fillets", "resize_holes"]
