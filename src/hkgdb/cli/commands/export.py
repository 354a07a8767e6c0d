"""``hkgdb export``."""

from pathlib import Path
from typing import Annotated, Literal

import typer

import hkgdb
from hkgdb.cli.options import Fdr, Json, MatchReference, Threshold, TopK
from hkgdb.cli.output import say, show_json
from hkgdb.cli.small_counts import SmallCounts
from hkgdb.exports.formats import FORMATS
from hkgdb.vocabulary.rdf_terms import DEFAULT_BASE_IRI

app = typer.Typer()


@app.command()
def export(
    graph: Annotated[list[str], typer.Option(help="A graph's name. Repeat it for several in RDF.")],
    out: Annotated[Path, typer.Option(help="The file to write; add .gz to compress it.")],
    format: Annotated[
        str | None, typer.Option(help=f"{', '.join(FORMATS)}. By default it follows the suffix.")
    ] = None,
    view: Annotated[
        Literal["associations", "direct", "both"],
        typer.Option(help="RDF edges as scored Biolink associations, or as plain triples."),
    ] = "associations",
    base_iri: Annotated[str, typer.Option(help="Where your IRIs start.")] = DEFAULT_BASE_IRI,
    top_k: TopK = None,
    threshold: Threshold = None,
    match_reference: MatchReference = False,
    fdr: Fdr = None,
    reference: Annotated[str | None, typer.Option(help="The one for --match-reference.")] = None,
    all_edges: Annotated[
        bool,
        typer.Option("--all-edges", help="Also write edges that the data do not support, marked."),
    ] = False,
    small_counts: SmallCounts = "drop",
    infores: Annotated[
        str | None, typer.Option(help="Your Biolink source id. Default: infores:hkgdb-GRAPH.")
    ] = None,
    schema: Annotated[
        bool, typer.Option("--schema", help="Add the definitions of our terms beside it.")
    ] = False,
    stored: Annotated[
        bool, typer.Option("--stored", help="Write the workspace's copy, without asking Neo4j.")
    ] = False,
    json: Json = False,
) -> None:
    """Write a graph as RDF, KGX, GraphML or a table.

    Only the edges that the data support are written, unless you add --all-edges.

    Example: hkgdb export --graph noisy_or_ed --out graph.ttl
    """
    result = hkgdb.export(
        graph,
        out,
        format=format,
        view=view,
        base_iri=base_iri,
        top_k=top_k,
        threshold=threshold,
        match_reference=match_reference,
        fdr=fdr,
        reference=reference,
        all_edges=all_edges,
        small_counts=small_counts,
        infores=infores,
        schema=schema,
        stored=stored,
    )
    if json:
        show_json(result)
    else:
        files = ", ".join(map(str, result.files))
        say(f"Wrote {result.edges:,} edges of {', '.join(result.graphs)} to {files}")
