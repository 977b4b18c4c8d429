import copy
import json
import types
import typing
from pathlib import Path

import pytest
from grafana_foundation_sdk.cog.encoder import JSONEncoder
from grafana_foundation_sdk.cog.plugins import register_default_plugins
from grafana_foundation_sdk.models.dashboard import Dashboard, DataTransformerConfig

from monitoring import DASHBOARD, MONITORING
from shell import run


def holds(whole, part):
    if isinstance(part, dict):
        return all(key in whole and holds(whole[key], value) for key, value in part.items())
    if isinstance(part, list):
        return all(holds(*pair) for pair in zip(whole, part, strict=True))
    return whole == part


def has_type(value, kind):
    origin, options = typing.get_origin(kind), typing.get_args(kind)
    if origin in (typing.Union, types.UnionType):
        return any(has_type(value, option) for option in options)
    if origin is typing.Literal:
        return value in options
    if origin is list:
        return isinstance(value, list) and all(has_type(item, options[0]) for item in value)
    if hasattr(kind, "__members__"):
        return value in [member.value for member in kind]
    if not isinstance(value, int | float if kind is float else origin or kind):
        return False
    fields = typing.get_type_hints(type(value)) if hasattr(value, "to_json") else {}
    return all(has_type(getattr(value, name), field) for name, field in fields.items())


def fits_grafanas_schema(dashboard):
    """Grafana publishes its schema as these classes, which drop what they do not know."""
    register_default_plugins()
    parsed = Dashboard.from_json(dashboard)
    for panel in parsed.panels:  # The one part that from_json leaves as it is.
        if steps := getattr(panel, "transformations", None):
            panel.transformations = list(map(DataTransformerConfig.from_json, steps))
    return holds(json.loads(JSONEncoder().encode(parsed)), dashboard) and has_type(
        parsed, Dashboard
    )


def test_the_dashboard_fits_grafanas_schema():
    assert fits_grafanas_schema(DASHBOARD)
    assert {panel["type"] for panel in DASHBOARD["panels"]} == {
        "row",
        "stat",
        "table",
        "timeseries",
    }
    assert len({panel["id"] for panel in DASHBOARD["panels"]}) == len(DASHBOARD["panels"])


@pytest.mark.parametrize("mistake", [{"titel": "x"}, {"title": 3}, {"targets": [{"exp": "up"}]}])
def test_that_check_notices_mistakes(mistake):
    dashboard = copy.deepcopy(DASHBOARD)
    dashboard["panels"][3] |= mistake
    assert not fits_grafanas_schema(dashboard)


def test_the_alerts_fire_when_they_should_and_only_then():
    run("promtool", "check", "config", "--syntax-only", MONITORING / "prometheus/prometheus.yaml")
    run("promtool", "test", "rules", Path(__file__).with_name("alerts_test.yaml"))
