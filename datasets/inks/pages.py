"""Draws a page with its inks, damage and surroundings, and photographs it."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator

from datasets.inks import shapes
from datasets.inks.cameras import LIGHT_OF_PART, RED, Cameras
from datasets.inks.spectra import NM, Floats, inked, log_uniform
from datasets.inks.stock import Stock, cut
from foliolens.synthetic.noise import Field, Shape, blurred, cloud_noise, smooth_noise

_THICKNESS_STEPS = 100
"""Steps of a look-up table for each typical thickness."""


@dataclass(frozen=True)
class Layer:
    cover: Field
    thickness: Field
    """Relative to `absorption`."""
    absorption: Floats
    hiding: float


@dataclass(frozen=True)
class Page:
    reflectance: Field
    """(parts of the spectrum that the camera has, rows, columns)."""
    sheet: Field
    """1 on the sheet; 0 beyond its edge and in its holes."""


def draw_page(
    rng: Generator,
    stock: Stock,
    shape: Shape,
    camera: Cameras,
    support: Floats,
    layers: Sequence[Layer],
    edge: Field | None = None,
) -> Page:
    """`edge` is from `shapes.outline`; without one the sheet fills the frame."""
    response = camera.response[camera.present]
    nm = (response @ NM)[:, None, None].astype(np.float32)
    body = _bare_support(rng, stock, shape, nm) * (response @ support)[:, None, None]
    sheen = np.full(shape, rng.uniform(0.025, 0.05), np.float32)
    sheen *= np.exp(rng.uniform(0, 0.4) * _texture(rng, stock, shape) + 0.1 * smooth_noise(rng, shape, 30))
    if rng.random() < 0.4:  # Dust and crystals glint.
        sheen *= 1 + rng.uniform(0.5, 3) * shapes.spots(
            rng, shape, rng.integers(5, 60), rng.uniform(0.2, 0.7)
        )
    for layer in layers:
        thicknesses = np.arange(256)[:, None] / _THICKNESS_STEPS
        spectra = inked(support, thicknesses * layer.absorption, np.minimum(thicknesses, 1) * layer.hiding)
        tables = (response @ spectra.T / (response @ support)[:, None]).astype(np.float32)
        steps = np.clip(layer.thickness * _THICKNESS_STEPS, 0, 255).astype(np.uint8)
        body *= 1 + layer.cover * (np.array([cv2.LUT(steps, table) for table in tables]) - 1)
        sheen *= 1 + layer.cover * np.float32(rng.normal(0, 0.12))
    page = body + sheen
    if rng.random() < 0.3:
        cracks = shapes.tracks(rng, shape, rng.integers(1, 4), rng.uniform(0.3, 1), rng.uniform(1, 6), 0.35)
        page *= 1 - cracks * np.float32(rng.uniform(-0.4, 0.7)) * (550 / nm) ** rng.uniform(0, 2)
    return _mounted(rng, page, nm, edge)


def photograph(rng: Generator, page: Page, camera: Cameras, softness: float = 1) -> Field:
    """Planes from 0 to 1, like `page.reflectance`. `softness` multiplies the lens's blur."""
    shape = page.sheet.shape[0], page.sheet.shape[1]
    lights, planes = LIGHT_OF_PART[camera.present], page.reflectance.copy()
    blur = softness * rng.uniform(0.3, 0.8) * np.array([1, log_uniform(rng, 0.9, 2.2)])
    noise = log_uniform(rng, 0.002, 0.025) * rng.lognormal(0, 0.4, 2)
    y, x = (np.linspace(-1, 1, side, dtype=np.float32) + rng.uniform(-0.3, 0.3) for side in shape)
    rim = (y[:, None] ** 2 + x**2) / 2
    for light in np.unique(lights):
        lighting = np.exp(
            rng.uniform(0, 0.15) * smooth_noise(rng, shape, max(shape)) - rng.exponential(0.15) * rim
        )
        for index in np.flatnonzero(lights == light):
            plane = blurred(planes[index] * lighting, blur[light])
            white = float(np.percentile(plane[::4, ::4], 98))
            grain = rng.standard_normal(shape, np.float32) * np.sqrt(np.abs(plane) * white) * noise[light]
            planes[index] = (plane + grain + camera.black[light]) / (white + camera.black[light])
    logs = np.log(np.maximum(planes, 0.002))
    if camera.colour:
        grey = logs[: RED + 1].mean(axis=0)
        logs[: RED + 1] = grey + camera.saturation * (logs[: RED + 1] - grey)
    over = rng.random(len(lights)) < np.where(camera.colour & (np.arange(len(lights)) == RED), 0.25, 0.04)
    exposure = np.where(over, rng.uniform(1.1, 1.9, len(lights)), rng.uniform(0.4, 0.9, len(lights)))
    toned = np.exp((logs + np.log(exposure)[:, None, None]) * camera.gamma[lights][:, None, None])
    return np.asarray(np.minimum(toned, 1), np.float32)


def _texture(rng: Generator, stock: Stock, shape: Shape) -> Field:
    if rng.random() < 0.2:
        return cloud_noise(rng, shape, rng.uniform(2, 16), rng.uniform(0.6, 1.3))
    texture = stock.textures[rng.integers(len(stock.textures))]
    return cut(rng, texture, shape, float(log_uniform(rng, 0.4, 2.5)), rng.uniform(0, 360))


def _bare_support(rng: Generator, stock: Stock, shape: Shape, nm: Field) -> Field:
    """Grain, mottle, stains and specks. Nearly all of them fade towards the infrared."""

    def browning(reach_nm: float) -> Field:
        return np.asarray(np.exp((550 - nm) / reach_nm), np.float32)

    grain = log_uniform(rng, 0.008, 0.17) * _texture(rng, stock, shape)
    density = grain * browning(log_uniform(rng, 300, 5000).item())
    mottle = log_uniform(rng, 0.01, 0.16) * cloud_noise(rng, shape, rng.uniform(12, 80), 0.6)
    density += mottle * browning(log_uniform(rng, 250, 3000).item())
    if rng.random() < 0.35:
        stain = blurred(shapes.patch(rng, shape, rng.uniform(0.05, 0.5), 60), rng.uniform(2, 8))
        density += rng.uniform(0.1, 0.8) * stain * browning(rng.uniform(150, 600))
    if rng.random() < 0.2:  # The surface has peeled, or a patch is pasted on.
        peeled = shapes.patch(rng, shape, rng.uniform(0.08, 0.5), 90)
        density += rng.uniform(-0.45, 0.2) * peeled * browning(rng.uniform(300, 3000))
    if rng.random() < 0.25:  # Foxing and hair follicles.
        spots = shapes.spots(rng, shape, rng.integers(1, 30), rng.uniform(0.6, 3))
        density += (
            rng.uniform(0.1, 0.7) * blurred(spots, rng.uniform(0.6, 2)) * browning(rng.uniform(150, 900))
        )
    if rng.random() < 0.3:
        density += rng.uniform(-0.6, 1) * shapes.spots(rng, shape, rng.integers(1, 12), rng.uniform(0.3, 1))
    if rng.random() < 0.15:  # A fold.
        density += rng.uniform(0.1, 0.7) * blurred(
            shapes.tracks(rng, shape, 1, 2, 20, 0.04), rng.uniform(1, 4)
        )
    return np.asarray(np.exp(-density), np.float32)


def _mounted(rng: Generator, page: Field, nm: Field, edge: Field | None) -> Page:
    shape = page.shape[1], page.shape[2]
    sheet = np.ones(shape, np.float32)
    if edge is not None:
        sheet = shapes.stepped(edge, 1)
        rim = np.exp(-np.maximum(edge, 0) / rng.uniform(0.7, 6)) * shapes.patch(rng, shape, 0.6, 40)
        page = page * (1 - 0.6 * rng.random() ** 2 * rim * np.minimum((550 / nm) ** rng.uniform(0, 2), 1))
    if rng.random() < 0.18:
        sheet = sheet * (1 - shapes.spots(rng, shape, rng.integers(1, 5), log_uniform(rng, 1.5, 12).item()))
    if rng.random() < (0.15 if edge is None else 0.05):
        width = log_uniform(rng, 2.5, 12).item()
        step, wander = width * rng.uniform(0.3, 1.3), rng.uniform(0.15, 0.6)
        sheet = sheet * (1 - shapes.tracks(rng, shape, 1 + (rng.random() < 0.2), width, step, wander))
    if sheet.min() == 1:
        return Page(page, sheet)
    shadow = np.roll(blurred(sheet, rng.uniform(0.7, 3)), rng.integers(-2, 3, 2), (0, 1))
    under = _backing(rng, shape, nm, surrounded=edge is not None) * (1 - rng.uniform(0, 0.7) * shadow)
    return Page(np.asarray(under + sheet * (page - under), np.float32), sheet)


def _backing(rng: Generator, shape: Shape, nm: Field, *, surrounded: bool) -> Field:
    """Black, grey or white; some dyed cloths are light in the infrared. Tissue may lie between."""
    black = rng.random() < (0.88 if surrounded else 0.92)
    level = log_uniform(rng, 0.006, 0.05) if black else log_uniform(rng, 0.1, 0.95)
    lighter_in_infrared = rng.uniform(0.3, 2) if surrounded and rng.random() < 0.08 else rng.normal(0, 0.15)
    colour = np.minimum(level * np.exp(lighter_in_infrared * (nm - 550) / 400), 1)
    backing = colour * np.exp(rng.uniform(0, 0.1) * cloud_noise(rng, shape, 20, 0.9))
    if surrounded and black and rng.random() < 0.72:
        web = shapes.tissue(rng, shape) ** ((550 / nm) ** rng.uniform(0, 1.5))
        cover = shapes.stepped(shapes.outline(rng, shape) + rng.uniform(-5, 30), 1)
        hinge = 1 + rng.uniform(0, 0.8) * (rng.random() < 0.3) * shapes.patch(rng, shape, 0.2, 80)
        tissue = rng.uniform(0.15, 0.4) * (550 / nm) ** rng.uniform(-0.2, 0.8) * web * hinge
        backing = backing + cover * (tissue - backing)
    return np.asarray(backing, np.float32)
