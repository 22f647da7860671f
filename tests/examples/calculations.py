"""Each example's bodies, worked out from its parameters alone. A function has its file's name."""

from math import atan, cos, pi, radians, sin, sqrt, tan
from typing import NamedTuple

from tests.examples.formulas import (
    TAN_30,
    chamfer_ring,
    disc,
    fillet_ring,
    frustum,
    hexagon_share,
    integral,
    leg,
    lens,
    lettering,
    perimeter,
    ridge_share,
    rounded,
    segment,
    slot,
    thread_depth,
    turned,
)
from tests.support import CORNER


class Body(NamedTuple):
    volume: float
    low: tuple
    high: tuple


def upright(volume, length, width, bottom, top):
    return Body(volume, (-length / 2, -width / 2, bottom), (length / 2, width / 2, top))


def enclosure(p):
    def area(inset):
        return rounded(p.length, p.width, p.corner_radius, inset)

    def tray(height):
        soft_edge = integral(lambda inset: area(0) - area(inset), 0, p.wall / 2)
        return area(0) * height - area(p.wall) * (height - p.wall) - soft_edge

    seam, skirt, lip_face = p.height - p.lid_height, p.lid_height - p.wall, p.wall + p.lip_gap
    post_top = p.height - p.wall - p.lip_gap
    post = disc(p.post_diameter) * (post_top - p.wall) + fillet_ring(p.post_diameter, p.wall / 2) - disc(2.5) * 10
    case = tray(seam) + 4 * post - (disc(p.cable_diameter) + rounded(9.5, 3.8, 1.6)) * p.wall
    lip = (area(lip_face) - area(lip_face + p.lip_thickness)) * (skirt + p.lip_height)
    lip_root = (area(p.wall) - area(lip_face)) * (skirt - p.lip_gap)
    screw = disc(3.4) * p.wall + chamfer_ring(3.4, (5.6 - 3.4) / 2)
    lid = tray(p.lid_height) + lip + lip_root - 4 * screw - p.vent_count * slot(p.vent_length, p.vent_width) * p.wall
    return {
        "case": upright(case, p.length, p.width, 0, post_top),
        "lid": upright(lid, p.length, p.width, seam - p.lip_height, p.height),
    }


def bracket(p):
    t, inner_bend = p.thickness, CORNER * p.bend_radius**2
    angle = (p.reach + p.height - t) * t + inner_bend - CORNER * (p.bend_radius + t) ** 2
    rib = (p.reach - p.rib_setback - t) * (p.height - p.rib_setback - t) / 2 - inner_bend
    cut_outs = 2 * CORNER * p.corner_radius**2 + disc(p.hole_diameter) + slot(p.slot_length, p.slot_width)
    boss = disc(p.bore_diameter + 6) * p.boss_height + fillet_ring(p.bore_diameter + 6, 1)
    bore = disc(p.bore_diameter) * (t + p.boss_height) + 2 * chamfer_ring(p.bore_diameter, 0.5)
    volume = angle * p.width + 2 * (rib * p.rib_thickness - cut_outs * t) + boss - bore
    return {"bracket": Body(volume, (0, -p.width / 2, 0), (p.reach, p.width / 2, p.height))}


def flange(p):
    pipe = p.bore + 2 * p.pipe_wall
    hub = pipe + 2 * p.hub_flare
    bolt_circle = hub + 2 * p.bolt_offset
    outside, face = bolt_circle + 2 * p.rim_width, bolt_circle - p.bolt_diameter - 4
    top, lean = p.thickness + p.hub_height + p.neck_height, atan(p.hub_flare / p.hub_height)
    tangent = p.hub_fillet * tan(pi / 4 - lean / 2)

    def blend(z):
        return disc(hub + 2 * (tangent - leg(p.hub_fillet, p.hub_fillet - z))) - disc(hub - 2 * z * tan(lean))

    volume = disc(outside) * p.thickness - 2 * chamfer_ring(outside, -1) + disc(face) * p.face_height
    volume += frustum(hub, pipe, p.hub_height) + integral(blend, 0, tangent * cos(lean)) + disc(pipe) * p.neck_height
    volume -= disc(p.bore) * (top + p.face_height) + disc(4) / 2 * pi * (p.bore + face) / 2
    volume -= chamfer_ring(pipe, 1 - p.pipe_wall, (p.pipe_wall - 1) * tan(radians(37.5)))
    bolt = disc(p.bolt_diameter) * (p.thickness - 1) + disc(p.bolt_diameter + 10) + chamfer_ring(p.bolt_diameter, 0.5)
    return {"flange": upright(volume - p.bolt_count * bolt, outside, outside, -p.face_height, top)}


def spring(p):
    closed, ground, radius = 1.05 * p.wire_diameter, p.wire_diameter / 4, p.wire_diameter / 2
    length, turn = 2 * closed + p.active_turns * p.pitch - 2 * ground, pi * p.coil_diameter
    ground_off = turn / closed * integral(lambda height: segment(radius, height), -ground, radius)
    wire = disc(p.wire_diameter) * turn * (p.active_turns + 2) - 2 * ground_off
    coil, rim = p.coil_diameter + p.wire_diameter, p.coil_diameter + 2 * p.wire_diameter
    spigot = p.coil_diameter - p.wire_diameter - 2 * p.spigot_gap
    seat = disc(rim) * p.seat_thickness + disc(spigot) * p.spigot_height - fillet_ring(spigot, -1.5)
    seat -= disc(p.rod_diameter) * (p.seat_thickness + p.spigot_height)
    return {
        "spring": upright(wire, coil, coil, 0, length),
        "lower_seat": upright(seat, rim, rim, -p.seat_thickness, p.spigot_height),
        "upper_seat": upright(seat, rim, rim, length - p.spigot_height, length + p.seat_thickness),
    }


def bolt_and_nut(p):
    flats, radius, drill = 1.6 * p.diameter, p.diameter / 2, (p.diameter - p.pitch) / 2
    corners, seat = 2 * flats / sqrt(3), p.length - 2 * p.pitch - p.nut_height
    point, lead_in = radius - 0.75 * p.pitch, drill + 0.7 * p.pitch
    crest, root, depth = radius - p.play, radius + p.play, thread_depth(p.pitch)

    def hexagon(r, height, bevels):
        return hexagon_share(r, flats) * (height - bevels * max(r - 0.475 * flats, 0) * TAN_30)

    def shank(r):
        return p.length - p.thread_length + ridge_share(r, crest, p.pitch) * (p.thread_length - max(r - point, 0))

    def nut(r):
        return (1 - ridge_share(r, root, p.pitch)) * (hexagon(r, p.nut_height, 2) - 2 * max(lead_in - r, 0))

    outer = 0.475 * flats, flats / 2, corners / 2
    bolt = turned(lambda r: hexagon(r, p.head_height, 1), 0, *outer) + fillet_ring(p.diameter, p.diameter / 25)
    bolt += turned(shank, 0, point, crest - depth, crest, radius)
    washer = (disc(2 * p.diameter) - disc(1.05 * p.diameter)) * p.washer_thickness
    nut_volume = turned(nut, drill, max(root - depth, drill), root, lead_in, *outer)
    return {
        "bolt": upright(bolt, corners, flats, -p.head_height, p.length),
        "nut": upright(nut_volume, corners, flats, seat, seat + p.nut_height),
        "washer": upright(washer, 2 * p.diameter, 2 * p.diameter, seat - p.washer_thickness, seat),
    }


def shaft(p):
    journal, tail, key = p.journal_diameter, p.bearing_width + 7, p.key_width / 2
    drive, body = journal - 2 * p.drive_step, journal + 2 * p.shoulder_height

    def keyway(y):
        return (leg(drive / 2, y) - drive / 2 + p.key_depth) * (p.key_length - 2 * key + 2 * leg(key, y))

    def drilled(diameter, depth, mouth):
        flare = (mouth - diameter) / 2
        tip = frustum(diameter, 0, diameter / 2 / tan(radians(59)))
        return disc(diameter) * depth + tip + chamfer_ring(diameter, flare, flare / TAN_30)

    volume = disc(drive) * p.drive_length + disc(journal) * (p.journal_length + tail) + disc(body) * p.body_length
    volume += sum(fillet_ring(diameter, p.shoulder_fillet) for diameter in (drive, journal, journal))
    volume -= sum(chamfer_ring(diameter, -0.8) for diameter in (drive, journal, body, body, journal))
    volume -= 2 * (disc(journal) - disc(journal - 2 * p.groove_depth)) * p.groove_width
    volume -= integral(keyway, -key, key) + integral(lambda y: 4 * leg(body / 2, y) * leg(3, y), -3, 3)
    volume -= drilled(4.2, 14, 7) + drilled(2.5, 6, 5.3)
    length = p.drive_length + p.journal_length + p.body_length + tail
    return {"shaft": Body(volume, (0, -body / 2, -body / 2), (length, body / 2, body / 2))}


def knob(p):
    skirt, lean, height = p.grip_diameter + 2 * p.skirt_width, radians(p.draft_angle), p.grip_height
    tangent = p.top_radius * tan(pi / 4 - lean / 2)
    crown, flat = height - tangent * cos(lean), p.grip_diameter / 2 - height * tan(lean) - tangent
    flute_centre = (p.grip_diameter + p.flute_diameter) / 2 - p.flute_depth

    def grip(z):
        r = p.grip_diameter / 2 - z * tan(lean) if z < crown else flat + leg(p.top_radius, z - height + p.top_radius)
        return pi * r**2 - p.flute_count * lens(r, p.flute_diameter / 2, flute_centre)

    volume = disc(skirt) * p.skirt_height - chamfer_ring(skirt, -1) + integral(grip, 0, crown, height)
    volume -= pi * p.dish_depth * (3 * (p.grip_diameter / 4) ** 2 + p.dish_depth**2) / 6
    volume -= 0.4 * (13 * slot(2.4, 0.8) + lettering("OFF", 3))
    volume -= segment(p.shaft_diameter / 2, -p.shaft_diameter / 4) * (p.shaft_depth - 2) + disc(14) * 2
    return {"knob": upright(volume, skirt, skirt, 0, p.skirt_height + height)}


def pipe_bend(p):
    pipe, angle, thickness = p.bore + 2 * p.wall, radians(p.bend_angle), p.flange_thickness
    rim = pipe / 2 + p.flange_width
    plate = (disc(2 * rim) - disc(pipe) - p.bolt_count * disc(p.bolt_diameter)) * thickness
    plate += fillet_ring(pipe, p.weld_radius) - 2 * chamfer_ring(2 * rim, -1) - 2 * (disc(pipe + 14) - disc(pipe + 6))
    volume = (disc(pipe) - disc(p.bore)) * (2 * p.leg + p.bend_radius * angle) + 2 * plate
    outlet_edges = (p.leg, rim - 1), (p.leg - 1, rim), (p.leg - thickness + 1, rim), (p.leg - thickness, rim - 1)
    right = p.bend_radius * (1 - cos(angle)) + max(s * sin(angle) + r * abs(cos(angle)) for s, r in outlet_edges)
    top = p.leg + p.bend_radius * sin(angle) + max(s * cos(angle) + r * sin(angle) for s, r in outlet_edges)
    return {"pipe": Body(volume, (-rim, -rim, 0), (right, rim, top))}


def threaded_cap(p):
    outside, core, depth = p.thread_diameter + 2 * p.wall, p.thread_diameter - p.pitch, p.height - p.wall
    root, lead_in = p.thread_diameter / 2 + p.play, core / 2 + 0.65 * p.pitch

    def groove(r):
        return ridge_share(r, root, p.pitch) * (depth - 2 - (lead_in - r))

    rib = disc(p.rib_diameter) - lens(outside / 2, p.rib_diameter / 2, outside / 2)
    volume = disc(outside) * p.height - fillet_ring(outside, -p.top_radius) + 0.5 * lettering("OIL", p.text_height)
    volume += p.rib_count * rib * (p.height - p.top_radius - 2) + 1.5 * p.seal_height / 2 * pi * (core - 4.5)
    volume -= disc(core) * depth + chamfer_ring(core, 0.65 * p.pitch)
    volume -= turned(groove, core / 2, max(root - thread_depth(p.pitch), core / 2), root)
    return {"cap": upright(volume, outside + p.rib_diameter, outside + p.rib_diameter, 0, p.height + 0.5)}


def duct(p):
    inlet, outlet = (p.inlet_size, p.inlet_size, p.inlet_radius), (p.outlet_width, p.outlet_height, p.outlet_radius)
    inlet_wall, outlet_wall = (rounded(*end, inset=-p.wall) - rounded(*end) for end in (inlet, outlet))
    size = p.inlet_size + 2 * p.flange_margin
    volume = (rounded(size, size, 7) - rounded(*inlet) - 4 * disc(4.5)) * p.flange_thickness
    volume += (inlet_wall + outlet_wall) / 2 * p.transition_length + outlet_wall * p.spigot_length
    bead_centroid = p.wall + 2 * p.wall / (3 * pi)
    volume += disc(p.wall) / 2 * (perimeter(*outlet) + 2 * pi * bead_centroid)
    return {"duct": upright(volume, size, size, 0, p.flange_thickness + p.transition_length + p.spigot_length)}


def fan(p):
    top, ring, half = p.height + 4, p.diameter - 2 * p.ring_thickness, p.blade_thickness / 2
    cavity = p.hub_diameter - 2 * p.hub_wall
    hub = disc(p.hub_diameter) * top - fillet_ring(p.hub_diameter, -3.5) - disc(p.shaft_diameter) * top
    hub -= (disc(cavity) - disc(p.shaft_diameter + 6)) * (top - p.hub_wall) - fillet_ring(cavity, p.hub_wall - 3.5)
    blade = integral(lambda y: leg(ring / 2, y) - leg(p.hub_diameter / 2, y), -half, half)
    volume = hub + (p.blade_count * blade + disc(p.diameter) - disc(ring)) * p.height
    return {"fan": upright(volume, p.diameter, p.diameter, 0, top)}
