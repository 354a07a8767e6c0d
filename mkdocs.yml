site_name: hkgdb
theme:
  name: readthedocs
  highlightjs: false  # The site then asks no other server for anything.
validation:
  omitted_files: warn
  anchors: warn
extra_css: [tables.css]
nav:
  - Start here: index.md
  - Installing: install.md
  - Tutorial: tutorial.md
  - How to:
      - Turn my notes into a graph: how-to-notes-to-graph.md
      - Find a cohort in my OMOP export: how-to-omop-cohort.md
      - Compare with a reference: how-to-compare.md
      - Pool several sites: how-to-pool-sites.md
      - Publish as linked data: how-to-publish.md
  - Explanations:
      - Privacy: privacy.md
      - The vocabulary: vocabulary.md
      - Mentions in notes: text.md
      - Models: models.md
      - Pooled noisy-OR: pooled-noisy-or.md
      - Uncertainty and confounding: uncertainty.md
      - Combining graphs: combine.md
      - Built-in graphs: built-in-graphs.md
      - Evaluation: evaluation.md
      - The robustness study: study.md
      - Diagnosis: diagnosis.md
      - The query taxonomy: taxonomy.md
  - Reference:
      - Commands: commands.md
      - Python calls: python.md
      - Input files: input-files.md
      - Records: records.md
      - OMOP, FHIR and MIMIC: ehr-exports.md
      - Surveys and phenopackets: surveys-and-phenopackets.md
      - Drugs and tests: drugs-and-tests.md
      - Public sources: fetch.md
      - Simulated records: simulation.md
      - The Neo4j server: neo4j.md
      - Loading graphs: graphs.md
      - Named queries: queries.md
      - Neo4j Browser: browser.md
      - The database's schema: schema.md
      - Ontologies: ontologies.md
      - Export: export.md
      - SPARQL: sparql.md
      - Ranked search: cohort-search.md
      - Boolean cohorts: cohort-select.md
      - Pooling, judging and scoring: cohort-evaluation.md
      - The simulated collection: simulated-collection.md
  - Running it:
      - Performance: performance.md
      - Clusters: cluster.md
      - Faults: faults.md
      - Architecture: architecture.md
