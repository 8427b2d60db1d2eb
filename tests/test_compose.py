import re
from pathlib import Path

import yaml

from api.settings import Settings

DOCKER = Path(__file__).parent.parent / "docker"
TEXT = (DOCKER / "compose.yaml").read_text()
SERVICES = yaml.safe_load(TEXT)["services"]


def test_only_the_api_is_published_and_every_image_is_pinned_and_checked():
    assert [name for name, service in SERVICES.items() if "ports" in service] == ["api"]
    assert all(re.search(r":\d+\.\d+", service["image"]) for service in SERVICES.values())
    assert [name for name, service in SERVICES.items() if "healthcheck" not in service] == ["bucket"]


def test_no_secret_has_a_default_and_the_script_makes_them_all():
    required = set(re.findall(r"\$\{(\w+):\?", TEXT))
    assert set(re.findall(r"\$\{(\w+)", TEXT)) - required == {"LEADLINE_PUBLISH"}
    assert set(re.search(r"for name in (.*);", (DOCKER / "make-secrets").read_text())[1].split()) == required


def test_its_settings_are_ones_that_leadline_takes():
    given = {
        name.removeprefix("LEADLINE_").lower(): re.sub(r"\$\{.*?\}", "secret", value)
        for name, value in SERVICES["worker"]["environment"].items()
    }
    assert Settings(**given).model_fields_set == given.keys()
