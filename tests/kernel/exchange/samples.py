"""Files as other programs write them, made with the library alone."""

from OCP.BRepAlgoAPI import BRepAlgoAPI_Cut
from OCP.BRepBuilderAPI import BRepBuilderAPI_Copy
from OCP.BRepPrimAPI import BRepPrimAPI_MakeBox, BRepPrimAPI_MakeCylinder
from OCP.BRepTools import BRepTools
from OCP.gp import gp, gp_Ax2, gp_Pnt, gp_Trsf, gp_Vec
from OCP.IGESControl import IGESControl_Writer
from OCP.Interface import Interface_Static
from OCP.Quantity import Quantity_Color, Quantity_TypeOfColor
from OCP.STEPCAFControl import STEPCAFControl_Controller, STEPCAFControl_Writer
from OCP.STEPControl import STEPControl_StepModelType
from OCP.TCollection import TCollection_ExtendedString
from OCP.TDataStd import TDataStd_Name
from OCP.TDocStd import TDocStd_Document
from OCP.TopLoc import TopLoc_Location
from OCP.XCAFDoc import XCAFDoc_ColorType, XCAFDoc_DocumentTool

from modello.kernel.geometry.brep.shapes import faces_of
from modello.kernel.tools import dispatch
from tests.support import Part


def box(x=10, y=20, z=30, at=(0, 0, 0)):
    return BRepPrimAPI_MakeBox(gp_Pnt(*at), x, y, z).Solid()


def rod(radius, height, at=(0, 0, 0)):
    return BRepPrimAPI_MakeCylinder(gp_Ax2(gp_Pnt(*at), gp.DZ_s()), radius, height).Solid()


def cut(shape, tool):
    return BRepAlgoAPI_Cut(shape, tool).Shape()


def loose_faces(shape):
    """Sharing no edge."""
    return [BRepBuilderAPI_Copy(face).Shape() for face in faces_of(shape)]


def place(x=0, y=0, z=0, turn=0.0):
    motion = gp_Trsf()
    motion.SetRotation(gp.OZ_s(), turn)
    motion.SetTranslationPart(gp_Vec(x, y, z))
    return TopLoc_Location(motion)


class Tree:
    def __init__(self):
        self.document = TDocStd_Document(TCollection_ExtendedString("XmlXCAF"))
        XCAFDoc_DocumentTool.SetLengthUnit_s(self.document, 0.001)
        self.shapes = XCAFDoc_DocumentTool.ShapeTool_s(self.document.Main())

    def part(self, shape, name=None, rgb=None):
        return self.styled(self.shapes.AddShape(shape, False), name, rgb)

    def group(self, name, *uses):
        label = self.styled(self.shapes.NewShape(), name)
        for part, location, *rgb in uses:
            self.styled(self.shapes.AddComponent(label, part, location), None, *rgb)
        return label

    def styled(self, label, name, rgb=None):
        if name:
            TDataStd_Name.Set_s(label, TCollection_ExtendedString(name, True))
        if rgb:
            color = Quantity_Color(*(share / 255 for share in rgb), Quantity_TypeOfColor.Quantity_TOC_sRGB)
            XCAFDoc_DocumentTool.ColorTool_s(label).SetColor(label, color, XCAFDoc_ColorType.XCAFDoc_ColorSurf)
        return label

    def write(self, path, unit="MM", schema="AP214IS", linked=False):
        """If `linked`, each part goes in a file of its own name."""
        STEPCAFControl_Controller.Init_s()
        self.shapes.UpdateAssemblies()
        Interface_Static.SetCVal_s("write.step.unit", unit)
        Interface_Static.SetCVal_s("write.step.schema", schema)
        writer = STEPCAFControl_Writer()
        assert writer.Transfer(self.document, STEPControl_StepModelType.STEPControl_AsIs, "" if linked else None)
        writer.Write(str(path))
        Interface_Static.SetCVal_s("write.step.unit", "MM")
        return path


def step_file(path, *shapes, **options):
    tree = Tree()
    for shape in shapes:
        tree.part(shape)
    return tree.write(path, **options)


def iges_file(path, shape, unit="MM", as_solids=False):
    writer = IGESControl_Writer(unit, int(as_solids))
    assert writer.AddShape(shape) and writer.Write(str(path))
    return path


def brep_file(path, shape):
    assert BRepTools.Write_s(shape, str(path))
    return path


def opened(workspace, path):
    """With the reply's `bodies` by name, and the import's `report`."""
    reply = dispatch.run(workspace, "open_document", {"path": str(path)})
    part = Part(workspace, handle=reply["document"])
    part.bodies = {body["name"]: body for body in reply["bodies"]}
    part.report = {key: value for key, value in reply["steps"][0].items() if key not in ("command", "id")}
    return part
