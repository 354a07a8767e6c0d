"""``hkgdb list`` and ``hkgdb drop``."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

import hkgdb
from hkgdb.cli.commands.evaluate import labelled
from hkgdb.cli.options import Json
from hkgdb.cli.output import say, show_json, show_table

if TYPE_CHECKING:
    from hkgdb.api.housekeeping import GraphEntry

app = typer.Typer()


@app.command("list")
def inventory(json: Json = False) -> None:
    """Show the graphs, datasets, indexes and recommenders, and which graphs are in Neo4j.

    Example: hkgdb list
    """
    from hkgdb.database.connection import available, import_plain_driver

    if available():
        import_plain_driver()
    found = hkgdb.inventory()
    if json:
        show_json(found)
        return
    show_table([_graph_row(graph) for graph in found.graphs])
    if any(graph.loaded is None for graph in found.graphs):
        say("Neo4j is stopped. Run 'hkgdb db start' to see which graphs it holds.")
    if found.datasets:
        say()
        rows = [{"dataset": dataset.name, **asdict(dataset)} for dataset in found.datasets]
        show_table(rows, ["dataset", "records", "unit", "format", "simulated", "created"])
    if found.indexes:
        say()
        rows = [{"index": index.name, **asdict(index)} for index in found.indexes]
        show_table(rows, ["index", "documents", "patients", "bytes", "updated"])
    if found.recommenders:
        say()
        show_table([{"recommender": name} for name in found.recommenders])


@app.command()
def drop(
    graph: Annotated[str | None, typer.Option(help="Take this graph out of Neo4j.")] = None,
    reference: Annotated[str | None, typer.Option(help="Take this reference out of Neo4j.")] = None,
    stored: Annotated[
        bool, typer.Option("--stored", help="Delete the workspace's copy of it too.")
    ] = False,
    dataset: Annotated[str | None, typer.Option(help="Delete this dataset.")] = None,
    index: Annotated[str | None, typer.Option(help="Delete this cohort index.")] = None,
    recommender: Annotated[str | None, typer.Option(help="Delete this recommender.")] = None,
    json: Json = False,
) -> None:
    """Remove a graph, reference, dataset, index or recommender.

    Example: hkgdb drop --graph noisy_or_ed
    """
    if graph or reference:
        from hkgdb.database.connection import import_plain_driver

        import_plain_driver()
    dropped = hkgdb.drop(
        graph,
        reference=reference,
        dataset=dataset,
        index=index,
        recommender=recommender,
        stored=stored,
    )
    if json:
        show_json(dropped)
        return
    places = {"Neo4j": dropped.from_neo4j, "the workspace": dropped.from_workspace}
    where = " and ".join(place for place, emptied in places.items() if emptied)
    say(f"Dropped the {dropped.what} {dropped.name} from {where}.")
    if dropped.still_stored:
        say("The workspace keeps its copy. Add --stored to delete that too.")


def _graph_row(graph: "GraphEntry") -> dict[str, object]:
    return {
        "graph": labelled(graph.name, graph.model_labelled),
        "kind": graph.kind,
        "source": graph.source,
        "loaded": "another version" if graph.outdated else graph.loaded,
        "edges": graph.edges,
        "model": graph.model,
        "dataset": graph.dataset,
    }
