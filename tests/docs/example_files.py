"""The input files that examples name. Each is made when a page first names it."""

import gzip
import shutil
from functools import cache, partial

import numpy as np
import pandas as pd

ILLNESSES = {
    "influenza": ("J11.1", ["fever", "cough", "myalgia"]),
    "asthma": ("J45.909", ["wheezing", "cough", "shortness of breath"]),
    "pneumonia": ("J18.9", ["fever", "cough", "shortness of breath"]),
    "migraine": ("G43.909", ["headache", "nausea"]),
    "heart failure": ("I50.9", ["shortness of breath", "fatigue"]),
    "gout": ("M10.9", ["joint pain"]),
    "rheumatoid arthritis": ("M06.9", ["joint pain", "fatigue"]),
}


@cache
def visits(count=1200):
    """Simulated: one illness a visit, and each of its symptoms with a chance of 0.6."""
    random = np.random.default_rng(0)
    illnesses = random.choice(list(ILLNESSES), count)
    patients = np.arange(count) // 3
    complaints = [[s for s in ILLNESSES[ill][1] if random.random() < 0.6] for ill in illnesses]
    return pd.DataFrame(
        {
            "record_id": [f"V{number}" for number in range(count)],
            "patient_id": [f"P{number}" for number in patients],
            "date": np.datetime64("2023-01-01") + random.integers(365, size=count),
            "age": 60 + patients % 30,
            "sex": np.where(patients % 5, "f", "m"),
            "icd10": [ILLNESSES[ill][0] for ill in illnesses],
            "chief_complaint": [", ".join(symptoms) for symptoms in complaints],
        }
    )


def notes():
    names = {code: name for name, (code, _) in ILLNESSES.items()}
    found = visits()
    text = "Reports " + found["chief_complaint"] + ". No rash. Has " + found["icd10"].map(names)
    details = found[["patient_id", "date", "age", "sex"]]
    return details.assign(note_id="N" + found["record_id"], text=text)


def edges():
    pairs = [(ill, symptom) for ill, (_, symptoms) in ILLNESSES.items() for symptom in symptoms]
    table = pd.DataFrame(pairs, columns=["disease", "symptom"])
    return table.assign(importance=np.linspace(0.9, 0.2, len(table)))


def topics():
    return pd.DataFrame({"topic": ["1", "2"], "text": ["asthma with wheezing", "gout"]})


def march():
    return visits()[:50].assign(record_id=lambda rows: "M" + rows["record_id"], date="2024-03-05")


def triage_export():
    return visits()[:50].rename(columns={"record_id": "CSN", "icd10": "DX_A"}).assign(DX_B="I10")


def write_table(table, path):
    write = {".parquet": "to_parquet", ".xlsx": "to_excel"}.get(path.suffix, "to_csv")
    getattr(table(), write)(path, index=False)


def write_folder(files, path):
    for name, text in files.items():
        (path / name).parent.mkdir(parents=True, exist_ok=True)
        content = text.encode()
        (path / name).write_bytes(gzip.compress(content) if name.endswith(".gz") else content)


def write_text(text, path):
    path.write_text(text, "utf-8")


def obo(parent, child, name):
    return (
        f"format-version: 1.2\n\n[Term]\nid: {parent}\nname: root\n\n"
        f"[Term]\nid: {child}\nname: {name}\nis_a: {parent}\n"
    )


TABLES = {
    "visits.csv": visits,
    "notes.csv": notes,
    "notes.parquet": notes,
    "march.csv": march,
    "export.xlsx": triage_export,
    "edges.csv": edges,
    "my_copy_of_ghkg.csv": edges,
    "columbia.xlsx": edges,
    "topics.csv": topics,
}
TEXTS = {
    "hp.obo": obo("HP:0000001", "HP:0012735", "Cough"),
    "doid.obo": obo("DOID:4", "DOID:2841", "asthma"),
    "symp.obo": obo("SYMP:0000462", "SYMP:0000613", "fever"),
    "mondo_exactmatch_doid.sssom.tsv": (
        "subject_id\tpredicate_id\tobject_id\tmapping_justification\n"
        "MONDO:0004979\tskos:exactMatch\tDOID:2841\tsemapv:LexicalMatching\n"
    ),
    "triples.csv": "From,Link,To\nasthma,shows,cough\nasthma,mimics,heart failure\n",
    "phenotype.hpoa": (
        "database_id\tdisease_name\tqualifier\thpo_id\tfrequency\taspect\n"
        "OMIM:600807\tAsthma\t\tHP:0012735\t\tP\n"
    ),
    "DerivedKnowledgeGraph_final.csv": (
        'Diseases,Symptoms\nasthma,"wheezing (0.4), cough (0.3)"\nmigraine,"headache (0.5)"\n'
    ),
}
FOLDERS = {
    "omop/": {
        "person.csv": "person_id,gender_concept_id,year_of_birth\n1,8532,1960\n",
        "visit_occurrence.csv": (
            "visit_occurrence_id,person_id,visit_concept_id,visit_start_date\n5,1,9203,2023-02-01\n"
        ),
        "condition_occurrence.csv": (
            "condition_occurrence_id,person_id,visit_occurrence_id,condition_concept_id,"
            "condition_start_date,condition_source_value\n9,1,5,0,2023-02-01,J45.909\n"
        ),
    },
    "fhir/": {
        "Condition.ndjson": (
            '{"resourceType": "Condition", "id": "9", "subject": {"reference": "Patient/1"}, '
            '"code": {"text": "asthma"}}\n'
        )
    },
    "mimic-iv-ed/": {
        "ed/edstays.csv": "subject_id,hadm_id,stay_id,intime,gender\n1,2,3,2150-02-01 10:00:00,F\n",
        "ed/diagnosis.csv": "subject_id,stay_id,icd_code,icd_version,icd_title\n1,3,R05,10,Cough\n",
        "ed/triage.csv": "subject_id,stay_id,chiefcomplaint\n1,3,Wheezing\n",
    },
    "mimic-iv/": {
        "hosp/patients.csv.gz": "subject_id,gender,anchor_age,anchor_year\n1,F,50,2149\n",
        "hosp/admissions.csv.gz": "subject_id,hadm_id,admittime\n1,2,2150-02-01 12:00:00\n",
        "hosp/diagnoses_icd.csv.gz": "subject_id,hadm_id,icd_code,icd_version\n1,2,J45909,10\n",
    },
    "mimic-iv-note/": {
        "note/discharge.csv.gz": (
            "note_id,subject_id,hadm_id,charttime,text\n1-DS-1,1,2,2150-02-03 00:00:00,Cough.\n"
        )
    },
}
OWN = {
    name: partial(write, content)
    for write, files in [(write_table, TABLES), (write_text, TEXTS), (write_folder, FOLDERS)]
    for name, content in files.items()
}

# No Python library writes SAS files, and ``fetch`` checks the publishers' sums.
PUBLIC = {
    "nhamcs_ed_2015_2021.csv.gz": "records/nhamcs",
    "ed2020_sas.zip": "records/nhamcs",
    "ed2021_sas.zip": "records/nhamcs",
    "DerivedKnowledgeGraph_final.csv": "graphs",
    "monarch_eds_marfan_kg.tar.gz": "graphs",
}


def supply(names, folder, public_data):
    """Put in ``folder`` those of the named files that are examples and are not there yet."""
    for name in names:
        if (folder / name).exists():
            continue
        if name in OWN:
            OWN[name](folder / name)
        elif name in PUBLIC:
            _copy(public_data() / PUBLIC[name] / name, folder / name)


def _copy(source, copy):
    """Of the survey's long table, every twentieth visit is enough."""
    if source.name.endswith(".csv.gz"):
        lines = gzip.decompress(source.read_bytes()).splitlines(keepends=True)
        copy.write_bytes(gzip.compress(b"".join(lines[::20]), 1))
    else:
        shutil.copy(source, copy)
