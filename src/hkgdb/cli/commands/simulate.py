"""``hkgdb simulate``."""

from typing import Annotated

import typer

import hkgdb
from hkgdb.cli.options import Json, Seed
from hkgdb.cli.output import show_facts, show_json
from hkgdb.simulation.population import Population

app = typer.Typer()


@app.command()
def simulate(
    dataset: Annotated[str, typer.Option(help="The name to store the records under.")] = "sim",
    records: Annotated[int, typer.Option(help="How many records.")] = Population.records,
    patients: Annotated[
        int | None, typer.Option(help="How many patients.  [default: half the records]")
    ] = None,
    graph: Annotated[
        str | None, typer.Option(help="A stored or built-in graph as the truth.  [default: random]")
    ] = None,
    diseases: Annotated[
        int | None, typer.Option(help="Diseases of the random graph.  [default: 156]")
    ] = None,
    symptoms: Annotated[
        int | None, typer.Option(help="Symptoms of the random graph.  [default: 491]")
    ] = None,
    diseases_per_record: Annotated[
        float, typer.Option(help="The mean number of diseases in a record.")
    ] = Population.diseases_per_record,
    comorbidity: Annotated[
        float, typer.Option(help="How much diseases cluster in patients, from 0 to 0.95.")
    ] = Population.comorbidity,
    age_effect: Annotated[
        float, typer.Option(help="How much age and sex change diseases and symptoms, from 0 to 2.")
    ] = Population.age_effect,
    unrecorded: Annotated[
        float, typer.Option(help="The chance that a mention is left out of its record.")
    ] = Population.unrecorded,
    seed: Seed = 0,
    out: Annotated[str | None, typer.Option(help="Also write the mentions table here.")] = None,
    json: Json = False,
) -> None:
    """Store simulated records, and the graph behind them as a reference.

    Example: hkgdb simulate --dataset sim --records 50000 --unrecorded 0.2
    """
    simulation = hkgdb.simulate(
        dataset,
        records=records,
        patients=patients,
        graph=graph,
        diseases=diseases,
        symptoms=symptoms,
        diseases_per_record=diseases_per_record,
        comorbidity=comorbidity,
        age_effect=age_effect,
        unrecorded=unrecorded,
        seed=seed,
        out=out,
    )
    drawn, truth = simulation.records, simulation.truth
    facts = {
        "dataset": dataset,
        "simulated": True,
        "records": len(drawn),
        "patients": drawn.provenance.settings["patients"],
        "diseases": len(drawn.disease_names),
        "symptoms": len(drawn.symptom_names),
        "mentions": drawn.diseases.nnz + drawn.symptoms.nnz,
        "truth": truth.name,
        "edges": len(truth.edges),
        "out": simulation.out,
    }
    (show_json if json else show_facts)(facts)
