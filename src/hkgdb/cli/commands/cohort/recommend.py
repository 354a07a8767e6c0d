"""``hkgdb cohort recommend``."""

from typing import Annotated

import typer

import hkgdb
from hkgdb.cli.options import Json
from hkgdb.cli.output import say, show_json, show_table
from hkgdb.cohorts.taxonomy.features import DEFAULT_NAME

app = typer.Typer()


@app.command()
def recommend(
    topic: Annotated[str, typer.Argument(help="The patients that you want, in your own words.")],
    form: Annotated[str | None, typer.Option(help="Only runs of this form: A, B or C.")] = None,
    feature: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=0|1", help="Correct one of the tagger's features. Repeatable."),
    ] = None,
    recommender: Annotated[
        str, typer.Option(help="The name given to 'cohort model'.")
    ] = DEFAULT_NAME,
    json: Json = False,
) -> None:
    """Choose the run for a topic from its features, and predict its B-Pref.

    Example: hkgdb cohort recommend "rheumatoid arthritis with anti-CCP IgG > 40"
    """
    given = dict(text.partition("=")[::2] for text in feature or ())
    advice = hkgdb.cohort.recommend(topic, form=form, feature=given, recommender=recommender)
    if json:
        show_json(advice)
        return
    say(f"Use {advice.run}: {', '.join(f'{k} {v}' for k, v in advice.parameters.items())}.")
    say(
        f"Predicted mean B-Pref on such topics{' (simulated)' if advice.simulated else ''}: "
        f"{advice.bpref:.3f} (95% interval {advice.bpref_low:.3f} to {advice.bpref_high:.3f}).\n"
    )
    show_table(
        [
            {"feature": name, "present": bool(value), "words": advice.words.get(name, "")}
            for name, value in advice.features.items()
        ]
    )
    if len(advice.by_form) > 1:
        say("\nThe best run of each form:")
        show_table(advice.by_form, ["form", "run", "bpref", "bpref_low", "bpref_high"])
    say("\n".join(["", *advice.notices, advice.validation]))
