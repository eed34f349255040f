from dataclasses import dataclass

import numpy as np
import pytest

from minimax_nav import InputError, settings
from minimax_nav.settings import describe, overridden, parse, plain, read_yaml, setting


@dataclass(frozen=True)
class Wing:
    span: float = setting("Tip to tip", unit="m", low=0.1, high=50)


@dataclass(frozen=True)
class Craft:
    wing: Wing = setting("The wing")
    motors: int = setting("How many", 1, low=1, high=8)
    name: str = setting("Call sign", "")
    kind: str = setting("Airframe", "plane", choices=("plane", "copter"))
    armed: bool = setting("Armed", False)
    home: tuple[float, float] | None = setting("Home", None)
    spares: tuple[Wing, ...] = setting("Spare wings", ())


@pytest.fixture
def read(tmp_path):
    def read(text):
        path = tmp_path / "craft.yaml"
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return parse(Craft, read_yaml(path), path)

    return read


def test_scalars_are_read_by_their_declared_type_not_by_their_looks(read):
    craft = read("wing: {span: 010}\nmotors: 2e0\nname: no\narmed: Yes\nhome: ~\nspares:\n")
    assert craft == Craft(Wing(10.0), 2, "no", armed=True)


def test_python_and_numpy_values_are_accepted():
    craft = parse(Craft, {"wing": Wing(2), "motors": np.int64(4), "home": np.ones(2)}, "x")
    assert (craft.wing.span, craft.motors, craft.home) == (2.0, 4, (1.0, 1.0))
    assert type(craft.motors) is int


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("motors: 2.5", "motors is '2.5'; allowed: a whole number from 1 to 8"),
        ("motors:", "motors is empty; allowed: a whole number"),
        ("motors: 1,5", "motors is '1,5'; allowed"),
        ("kind: boat", "kind is 'boat'; allowed: one of plane, copter"),
        ("armed: 2", "armed is '2'; allowed: true or false"),
        ("home: [1]", "home is ['1']; allowed: a list of 2 values"),
        ("home: [1, inf]", "home[1] is 'inf'; allowed: a number"),
        ("spares: [{span: 1}, {}]", "spares[1].span is missing: Tip to tip"),
        ("spares: [3]", "spares[0] is '3'; allowed: a mapping with the keys span"),
        ("motor: 3", "unknown key motor (did you mean motors?) with the value '3'; allowed: wing"),
        ("wing: {span: 2}", "line 2: not valid YAML: the key 'wing' is given twice"),
        ("motors:\u00a02\nname: a", "replace the file's no-break spaces"),
        ("motors\u00a0: 2", r"unknown key 'motors\xa0'"),
        ("\tmotors: 2", "line 2: not valid YAML"),
        ("? [a]\n: 1", "line 2: not valid YAML: a key is a list or a mapping"),
        ("<<: 5", "<< takes a mapping"),
        ("home: &a [*a]", "its aliases unfold past the limit"),
        ("home: " + "[" * 900, "nested too deeply"),
    ],
    ids=lambda text: text[:20],
)
def test_a_wrong_value_names_the_file_the_key_the_value_and_what_is_allowed(read, line, message):
    with pytest.raises(InputError, match=r"craft\.yaml: ") as caught:
        read("wing: {span: 1}\n" + line)
    assert message in str(caught.value)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_byte_order_marks_crlf_and_accents_change_nothing(read, encoding):
    text = "# Zürich\r\nwing: {span: 1}\r\nname: Bérénice\r\n"
    assert read(text.encode(encoding)) == Craft(Wing(1), name="Bérénice")


def test_merge_keys_yield_to_the_mappings_own_keys_and_then_to_earlier_ones(read):
    craft = read(
        "motors: 2\n<<: [{motors: 3, name: a}, {name: b, wing: &w {span: 4}}]\nspares: [<<: *w]"
    )
    assert craft == Craft(Wing(4), 2, "a", spares=(Wing(4),))


def nested(levels, form="[{}]"):
    """A list whose last item unfolds to 9 ** levels values."""
    items = (f"&a{n + 1} " + form.format(", ".join([f"*a{n}"] * 9)) for n in range(levels))
    return f"[&a0 {{k: x}}, {', '.join(items)}]"


@pytest.mark.parametrize(
    "text",
    [
        f"name: {nested(10)}",
        f"name: {nested(10)}\n? *a10\n: 1",
        f"name: {nested(10, '{{<<: [{}]}}')}",
        f"name: [&a {'x' * 5000}{', *a' * 1000}]",
    ],
    ids=["value", "key", "merge", "long text"],
)
def test_aliases_may_not_unfold_to_more_than_a_file_can_hold(read, text):
    with pytest.raises(InputError, match=r"line 1: .*aliases unfold past the limit of 4,000,000"):
        read(text)


def test_a_huge_wrong_value_gets_a_short_message(read):
    with pytest.raises(InputError, match=r"yaml: name is .{50,130}; allowed: text"):
        read(f"wing: {{span: 1}}\nname: {nested(5)}")


def test_text_in_a_legacy_encoding_is_refused_with_the_remedy(read):
    with pytest.raises(InputError, match="save it as UTF-8"):
        read("name: Bérénice\n".encode("cp1252"))


def test_an_empty_a_missing_and_an_oversized_file_are_each_named(read, tmp_path):
    with pytest.raises(InputError, match="the content is empty"):
        read("")
    with pytest.raises(InputError, match=r"absent\.yaml: cannot be read: No such file"):
        read_yaml(tmp_path / "absent.yaml")
    with pytest.raises(InputError, match="larger than the limit"):
        read("#" * (settings.MAX_FILE_BYTES + 1))


def test_plain_data_reads_back_to_equal_settings():
    craft = Craft(Wing(3), 2, "a", "copter", True, (1, 2), (Wing(1),))
    assert parse(Craft, plain(craft), "x") == craft


def test_overrides_replace_nested_values_and_leave_the_original_alone():
    data = {"wing": {"span": 1, "other": 2}}
    changed = overridden(data, {"wing.span": 5, "new.key": 6})
    assert changed == {"wing": {"span": 5, "other": 2}, "new": {"key": 6}}
    assert data == {"wing": {"span": 1, "other": 2}}


def test_nested_settings_are_described_under_dotted_names():
    first, second, *_ = describe(Craft)
    assert (first.name, first.rule.unit) == ("wing.span", "m")
    assert (second.name, second.kind, second.default) == ("motors", int, 1)
