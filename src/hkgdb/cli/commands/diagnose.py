"""``hkgdb diagnose``"""

from typing import Annotated

import typer

import hkgdb
from hkgdb.cli.options import Json
from hkgdb.cli.output import say, show_facts, show_json, show_table

app = typer.Typer()


@app.command()
def diagnose(
    symptoms: Annotated[list[str], typer.Argument(help="Symptoms, or a sentence in quotes.")],
    absent: Annotated[
        list[str] | None, typer.Option(help="A symptom that the patient lacks. Repeatable.")
    ] = None,
    age: Annotated[float | None, typer.Option(help="In years.")] = None,
    sex: Annotated[str | None, typer.Option(help="f or m.")] = None,
    graph: Annotated[str, typer.Option(help="A learned noisy-OR graph.")] = "noisy_or_ed",
    top: Annotated[int, typer.Option(help="How many diseases to show.")] = 10,
    as_json: Json = False,
) -> None:
    """Rank diseases for a patient's symptoms. For research only.

    Example: hkgdb diagnose fever cough --absent rash --age 70 --sex f
    """
    result = hkgdb.diagnose(symptoms, absent=absent or (), age=age, sex=sex, graph=graph, top=top)
    if as_json:
        show_json(result)
        return
    given = ("graph", "present", "absent", "age", "sex", "ignored")
    show_facts(
        {name: value for name in given if (value := getattr(result, name)) not in (None, [])}
    )
    say()
    show_table(
        [
            {
                "disease": one.disease,
                "%": round(100 * one.probability, 1),
                "supported by": one.supported_by,
            }
            for one in result.diseases
        ]
    )
    if question := result.next_question:
        say(f"\nAsk next about {question.symptom}: a yes would speak for {question.speaks_for}.")
    say(f"\n{result.notice}")
