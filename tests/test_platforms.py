"""The platforms that docs/deployment.md names are those that the product installs and starts on."""

import re
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from packaging import tags
from packaging.markers import Marker
from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name, parse_wheel_filename

ROOT = Path(__file__).parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())


def glibc_2_28(machine):
    names = ["manylinux2014", *(f"manylinux_2_{minor}" for minor in range(5, 29))]
    return "linux", machine, [f"{name}_{machine}" for name in names]


PLATFORMS = [
    glibc_2_28("x86_64"),
    glibc_2_28("aarch64"),
    ("darwin", "arm64", [*tags.mac_platforms((15, 0), "arm64")]),
]


@pytest.fixture(scope="module")
def locked():
    return tomllib.loads((ROOT / "uv.lock").read_text())["package"]


def installed_with(locked, environment):
    """Follow the lock from the product to each library that it installs there."""
    found, wanted = {}, [{"name": "leadline"}]
    for need in wanted:
        key = (need["name"], *need.get("extra", ()))
        if key in found or not Marker(need.get("marker", "os_name != ''")).evaluate(environment):
            continue
        versions = (each for each in locked if each["name"] == need["name"])
        found[key] = package = next(
            each for each in versions if need.get("version") in (None, each["version"])
        )
        wanted += package.get("dependencies", [])
        for extra in need.get("extra", ()):
            wanted += package["optional-dependencies"][extra]
    return [package for package in found.values() if package["name"] != "leadline"]


@pytest.mark.parametrize(("system", "machine", "platforms"), PLATFORMS, ids=["x86-64", "ARM64", "macOS"])
def test_every_library_has_a_wheel_for_every_allowed_python(locked, system, machine, platforms):
    allowed = SpecifierSet(PROJECT["project"]["requires-python"])
    for minor in (minor for minor in range(20) if f"3.{minor}" in allowed):
        python = f"cp3{minor}"
        usable = {
            *tags.cpython_tags((3, minor), [python], platforms),
            *tags.compatible_tags((3, minor), python, platforms),
        }
        environment = {
            "sys_platform": system,
            "platform_machine": machine,
            "python_full_version": f"3.{minor}.0",
        }
        lacking = [
            package["name"]
            for package in installed_with(locked, environment)
            if all(
                usable.isdisjoint(parse_wheel_filename(Path(wheel["url"]).name)[3])
                for wheel in package["wheels"]
            )
        ]
        assert (python, lacking) == (python, [])


def test_the_product_imports_nothing_that_only_developers_install():
    def names(requirements):
        return {canonicalize_name(Requirement(each).name) for each in requirements}

    project = PROJECT["project"]
    for_users = names(project["dependencies"]).union(*map(names, project["optional-dependencies"].values()))
    for_developers = names(PROJECT["dependency-groups"]["dev"]) - for_users
    folders = PROJECT["tool"]["hatch"]["build"]["targets"]["wheel"]["packages"]
    source = "\n".join(path.read_text() for folder in folders for path in (ROOT / folder).rglob("*.py"))
    imported = set(re.findall(r"(?m)^ *(?:import|from) (\w+)", source))
    assert {name.replace("-", "_") for name in for_developers} & imported == set()


def test_the_command_is_not_held_to_256_open_files():
    script = """
import os, resource
from contextlib import suppress
from api.cli import main

resource.setrlimit(resource.RLIMIT_NOFILE, (256, resource.getrlimit(resource.RLIMIT_NOFILE)[1]))
with suppress(SystemExit):
    main()
print(len([open(os.devnull) for _ in range(600)]))
"""
    done = subprocess.run(
        [sys.executable, "-c", script, "--version"], cwd=ROOT, capture_output=True, text=True
    )
    assert done.stdout.split()[-1] == "600", done.stderr
