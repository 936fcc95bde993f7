import json

import pytest
import typer

import wmtui
from wmtui.datasets.options import FileOptions
from wmtui.engine.errors import InputError
from wmtui.engine.settings import fields_of
from wmtui.tui.analyses import SUMMARIES, analysis_named
from wmtui.tui.cli import analysis
from wmtui.tui.cli.main import _application

COMMANDS = [*SUMMARIES, "explore", "import", "datasets list", "datasets fetch", "datasets remove"]
QUICK = ["report", "demo-slots", "--repetitions", "100", "--include", "fit"]


def options_of(words):
    found = typer.main.get_command(_application(words[0]))
    for word in words:
        found = found.commands[word]
    return [each for each in found.params if each.param_type_name == "option"]


@pytest.mark.parametrize("name", COMMANDS)
def test_no_option_of_any_command_keeps_only_its_last_value(command, name):
    words = name.split()
    options = options_of(words)
    spellings = [each for option in options for each in (*option.opts, *option.secondary_opts)]
    assert len(spellings) == len(set(spellings))
    for option in options:
        first, last = option.opts[0], option.opts[-1]
        if option.secondary_opts:
            typed = values = [first, option.secondary_opts[0]]
        elif not option.is_flag and not option.multiple:
            typed, values = [f"{first}=one", last, "two"], ["one", "two"]
        else:
            continue
        message = command(*words, *typed, status=2).err
        assert f"{first} takes one value, and was given {values[0]!r} and {values[1]!r}" in message


@pytest.mark.parametrize("name", SUMMARIES)
def test_a_repeatable_setting_takes_every_value(command, monkeypatch, name):
    def stop(analysis, dataset, settings):
        raise InputError(repr(getattr(settings, field.name)))

    monkeypatch.setattr(analysis, "Request", stop)
    settings = analysis_named(name).settings
    for field in (each for each in fields_of(settings) if each.many):
        least, gap = (max(field.low or 0, 1), 1) if field.kind is not float else (0.25, 0.25)
        numbers = [least + gap * step for step in range(2 if field.name == "mu0" else 3)]
        values = tuple(map(field.kind, field.choices[:2] or numbers))
        words = [word for value in values for word in (field.option, str(value))]
        assert repr(values) in command(name, *words, status=2).err
        assert getattr(settings.from_arguments(words), field.name) == values


def test_the_same_value_twice_is_harmless(command):
    twice = ["--seed", "3", "--format", "json", "--ascii"] * 2
    assert json.loads(command("check", "demo-slots", *twice).out)["provenance"]["seed"] == 3


def test_stored_words_follow_the_same_rule():
    with pytest.raises(InputError, match="--unit takes one value, and was given 'degrees' and 'tu"):
        FileOptions.from_arguments(["--unit", "degrees", "--unit", "turns"])
    with pytest.raises(InputError, match="--doubled takes one value"):
        FileOptions.from_arguments(["--doubled", "--no-doubled"])


def test_a_report_s_setting_named_twice(command):
    twice = ["--set", "fit.model=slots", "--set", "fit.model=sdm"]
    message = command(*QUICK, *twice, status=2).err
    assert "for fit: --model takes one value, and was given 'slots' and 'sdm'" in message
    twice = ["--set", "fit.by=nothing", "--set", "fit.by=set_size"]
    assert "nothing" in command(*QUICK, *twice, status=2).err


def test_two_keywords_for_one_setting(tmp_path):
    compared = wmtui.compare(
        "demo-slots", where="subject=1", model="slots", models=["mixture", "slots-plateau"]
    )
    assert compared.report.provenance["settings"]["models"] == ("slots", "mixture", "slots-plateau")
    with pytest.raises(InputError, match="--output takes one value"):
        compared.save(tmp_path / "a.txt", output=tmp_path / "b.txt")
    with pytest.raises(InputError, match="exclude applies to data"):
        wmtui.montecarlo(exclude=[1], repetitions=100)
