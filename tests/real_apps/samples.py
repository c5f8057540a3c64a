"""Made-up data for seeding. It is the same at every start."""

import io
import itertools
import random

from PIL import Image

CITIES = ["Bergen", "Cork", "Gdansk", "Ghent", "Leeds", "Lyon", "Porto", "Turin"]


def _pairs(firsts, seconds, count):
    pairs = [" ".join(pair) for pair in itertools.product(firsts.split(), seconds.split())]
    return random.Random(1).sample(pairs, count)


def people(count):
    return _pairs(
        "Ada Bruno Carla Dev Elin Farid Greta Hugo Ines Jonas Kira Luca Mona Nils Olga Pavel Rosa Sami Tessa Viktor",
        "Abara Berg Costa Dahl Eze Fischer Gallo Haas Ito Jansen Kaya Lund Moreau Novak Okafor Petit Quinn Rossi Silva Tanaka",
        count,
    )


def products(count):
    return _pairs(
        "Ash Bamboo Birch Brass Cedar Chrome Clay Copper Felt Glass Granite Iron Linen Maple Marble Oak Pine Slate Steel Walnut",
        "basket bench bowl cabinet clock crate desk easel frame hook lamp mirror planter rack screen shelf stool table tray vase",
        count,
    )


def picture(colour):
    file = io.BytesIO()
    Image.new("RGB", (160, 120), colour).save(file, "PNG")
    return file.getvalue()
