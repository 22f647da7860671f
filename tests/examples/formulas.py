"""Schoolbook areas and volumes, from which the example parts are added up."""

from itertools import pairwise
from math import acos, pi, sqrt

from fontTools.pens.areaPen import AreaPen
from fontTools.ttLib import TTFont
from scipy.integrate import quad

from modello.kernel.base.fonts import font_file
from tests.support import CORNER

TAN_30 = 1 / sqrt(3)


def integral(function, *places):
    """From the least place to the greatest. The others are where the function has a kink or a step."""
    return sum(quad(function, low, high, epsabs=1e-7)[0] for low, high in pairwise(sorted(places)))


def leg(hypotenuse, other):
    return sqrt(max(hypotenuse**2 - other**2, 0))


def disc(diameter):
    return pi * diameter**2 / 4


def rounded(width, height, radius, inset=0):
    return (width - 2 * inset) * (height - 2 * inset) - 4 * CORNER * (radius - inset) ** 2


def perimeter(width, height, radius):
    return 2 * (width + height) - (8 - 2 * pi) * radius


def slot(between_centres, width):
    return between_centres * width + disc(width)


def segment(radius, distance):
    """The part of a circle beyond a line at a signed distance from its centre."""
    return radius**2 * acos(distance / radius) - distance * leg(radius, distance)


def lens(radius, other, distance):
    """What two circles share, where neither holds the other."""
    if distance >= radius + other:
        return 0
    chord = (distance**2 + radius**2 - other**2) / (2 * distance)
    return segment(radius, chord) + segment(other, distance - chord)


def lettering(text, height):
    """The area of bold letters whose capitals have this height."""
    with TTFont(font_file("DejaVuSans-Bold")) as font:
        glyphs = font.getGlyphSet()
        pen = AreaPen(glyphs)
        for letter in text:
            glyphs[letter].draw(pen)
        return abs(pen.value) * (height / font["glyf"]["H"].yMax) ** 2


def frustum(diameter, other, height):
    return pi * height * (diameter**2 + diameter * other + other**2) / 12


def fillet_ring(diameter, radius):
    """A fillet on a square, circular edge. It lies outside the edge, or inside for a negative radius."""
    centroid = radius * (10 - 3 * pi) / (12 - 3 * pi)
    return CORNER * radius**2 * pi * (diameter + 2 * centroid)


def chamfer_ring(diameter, across, along=None):
    """A chamfer on a square, circular edge. It lies outside the edge, or inside for a negative `across`."""
    return abs(across * (along or across)) / 2 * pi * (diameter + 2 * across / 3)


def thread_depth(pitch):
    return 5 / 8 * pitch * sqrt(3) / 2


def ridge_share(radius, major, pitch):
    """How much of a circle about the axis lies in a bolt of the ISO 68-1 basic profile, at any height."""
    if radius > major:
        return 0
    return 1 if radius < major - thread_depth(pitch) else 1 / 8 + 2 * (major - radius) * TAN_30 / pitch


def hexagon_share(radius, across_flats):
    """How much of a circle lies in a hexagon with the same centre."""
    return 1 - 6 / pi * acos(min(across_flats / 2 / radius, 1))


def turned(height, *radii):
    """The volume whose mean height at each radius is given."""
    return integral(lambda radius: 2 * pi * radius * height(radius), *radii)
