"""Typical densities of common materials, in kg/m³."""

from dataclasses import dataclass

DENSITIES = {
    "steel": 7850, "stainless steel": 8000, "cast iron": 7200, "aluminium": 2700, "brass": 8500, "bronze": 8800,
    "copper": 8960, "titanium": 4500, "PLA": 1240, "PETG": 1270, "ABS": 1040, "ASA": 1070, "TPU": 1210, "nylon": 1140,
    "polycarbonate": 1200, "acrylic": 1180, "POM": 1410, "polypropylene": 905, "resin": 1150, "plywood": 600,
    "glass": 2500, "water": 1000,
}  # fmt: skip
_BY_SPELLING = {name.lower(): density for name, density in DENSITIES.items()}
_BY_SPELLING |= {"aluminum": DENSITIES["aluminium"], "stainless": DENSITIES["stainless steel"]}


@dataclass(frozen=True)
class Material:
    name: str | None
    density: float


def density_of(name: str) -> float | None:
    return _BY_SPELLING.get(name.strip().lower().replace("_", " "))
