"""Draws the bundled examples: two fictitious patents and the manual of a product that practises them.

Run `uv run examples/draw.py [FOLDER]`. With the same libraries, it writes the same bytes every time.
"""

import sys
from pathlib import Path

import drawings
import manual
import patent
from typesetting import save, wording


def family(stand: bytes) -> tuple[patent.Patent, patent.Patent]:
    parent = patent.Patent(
        number="US 99,000,001 B1",
        title="WEIGHT-ACTUATED WATERING STAND WITH MAGNETIC LATCH",
        granted="Mar. 4, 2098",
        application="99/100,001",
        filed="Jun. 12, 2096",
        abstract=(
            "A stand waters a potted plant without electricity. The pot rests on a hinged beam that a spring "
            "urges upward. While the pot is heavy, the beam pinches shut a flexible tube that leads from a "
            "reservoir to the pot. A magnet holds the beam down until the soil has dried to a first weight, "
            "whereupon the beam snaps up and the tube opens fully. The beam snaps down again when the pot "
            "reaches a second, greater weight. The plant thus receives a full dose of water and is then left "
            "to dry, and the valve does not drip between doses."
        ),
        claims=wording("parent-claims"),
        pinch_member="a blade",
        figures=(stand, drawings.valve(roller=False)),
    )
    continuation = patent.Patent(
        number="US 99,000,002 B2",
        title="ROLLER PINCH VALVE FOR A WEIGHT-ACTUATED WATERING STAND",
        granted="Oct. 20, 2099",
        application="99/100,002",
        filed="Feb. 18, 2098",
        abstract=(
            "A valve for watering a potted plant has a flexible tube that lies across an anvil, and a hinged "
            "beam that bears the weight of the pot. A roller on the beam flattens the tube against the anvil "
            "while the pot is heavy, and rolls on the tube instead of scraping it as the beam swings. A "
            "magnetic latch holds the beam down against a spring until the soil has dried. An adjusting "
            "screw changes the air gap of the latch, and so sets the dose of water."
        ),
        claims=wording("continuation-claims"),
        pinch_member="a roller",
        figures=(stand, drawings.valve(roller=True)),
        continues=f"application No. {parent.application}, filed on {parent.filed}, now Pat. No. 99,000,001",
    )
    return parent, continuation


def draw(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    stand = drawings.stand()
    parent, continuation = family(stand)
    save(patent.lay_out(parent), parent.number, folder / "us99000001-watering-stand.pdf")
    save(patent.lay_out(continuation), continuation.number, folder / "us99000002-roller-valve.pdf")
    save(manual.lay_out(stand, drawings.logo()), manual.TITLE, folder / "sipstand-s2-manual.pdf")


if __name__ == "__main__":
    draw(Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parent / "files")
