"""Published definitions on the OMOP samples, against plain SQL over the same tables.

They are the four cohorts of OHDSI's Eunomia; the diclofenac cohort of the Capr package's manual;
the ACE inhibitor cohort of The Book of OHDSI; and four Charlson comorbidities as Quan et al. (2005)
code them. The MIMIC sample names no system for its source codes, so those are sought as written.
"""

import re
import sqlite3
import zipfile
from contextlib import closing

import pandas as pd


def under(table, *ancestors):
    """Each person's days with a descendant of the concepts."""
    kind, listed = table.split("_")[0], ",".join(map(str, ancestors))
    return f"""(SELECT person_id, date({table if kind == "drug" else kind}_start_date) AS day
        FROM {table} WHERE {kind}_concept_id IN ({listed}) OR {kind}_concept_id IN (
        SELECT descendant_concept_id FROM concept_ancestor
        WHERE ancestor_concept_id IN ({listed})))"""


def new_users(exposures, condition="1"):
    return f"""SELECT person_id, day
        FROM (SELECT person_id, min(day) AS day FROM {exposures} GROUP BY person_id) AS first
        JOIN observation_period USING (person_id) JOIN person USING (person_id)
        WHERE date(observation_period_start_date, '+365 days') <= day
        AND day <= date(observation_period_end_date) AND {condition}"""


def earliest(days):
    return f"SELECT person_id, min(day) FROM {days} GROUP BY person_id"


def coded(pattern):
    return earliest(
        f"""(SELECT person_id, date(condition_start_date) AS day FROM condition_occurrence
        WHERE trim(condition_source_value) REGEXP '{pattern}')"""
    )


DRUGS = "drug_exposure"
GIBLEED = {
    "celecoxib": earliest(under(DRUGS, 1118084)),
    "diclofenac": earliest(under(DRUGS, 1124300)),
    "code omop:1118084, omop:1124300": earliest(under(DRUGS, 1118084, 1124300)),
    "gastrointestinal haemorrhage": earliest(under("condition_occurrence", 192671)),
    "FIRST diclofenac WITH 365 DAYS OF OBSERVATION BEFORE AT age >= 16"
    " AND NOT code omop:21603933 BEFORE FIRST diclofenac"
    " AND NOT cancer BEFORE FIRST diclofenac": new_users(
        under(DRUGS, 1124300),
        f"""date(birth_datetime, '+16 years') <= day AND NOT EXISTS (SELECT 1 FROM (
        SELECT * FROM {under(DRUGS, 21603933)}
        UNION SELECT * FROM {under("condition_occurrence", 443392)}
        ) AS other WHERE other.person_id = first.person_id AND other.day < first.day)""",
    ),
}
ACE_INHIBITORS = "lisinopril|moexipril|quinapril|ramipril|benazepril|captopril|enalapril"
ACE_INHIBITORS += "|trandolapril|fosinopril|perindopril"
SYNTHEA = {
    "FIRST ACE inhibitor WITH 365 DAYS OF OBSERVATION BEFORE": new_users(
        f"""(SELECT person_id, date(drug_exposure_start_date) AS day FROM drug_exposure
        JOIN concept ON concept_id = drug_concept_id
        WHERE lower(concept_name) REGEXP '.*({ACE_INHIBITORS})')"""
    ),
}
MIMIC = {
    "code 410, 412, I21, I22, I25.2": coded("41[02]|I2([12]|52)"),
    "code 398.91, 402.01, 402.11, 402.91, 404.01, 404.03, 404.11, 404.13, 404.91, 404.93,"
    " 425.4-425.9, 428, I09.9, I11.0, I13.0, I13.2, I25.5, I42.0, I42.5-I42.9, I43, I50, P29.0": (
        coded("39891|402[019]1|404[019][13]|425[4-9]|428|I(099|110|13[02]|255|42[05-9]|43|50)|P290")
    ),
    "code 362.34, 430-438, G45, G46, H34.0, I60-I69": coded("36234|43[0-8]|G4[56]|H340|I6"),
    "code 416.8, 416.9, 490-505, 506.4, 508.1, 508.8, I27.8, I27.9, J40-J47, J60-J67, J68.4, J70.1,"
    " J70.3": coded("416[89]|49|50([0-5]|64|8[18])|I27[89]|J(4[0-7]|6[0-7]|684|70[13])"),
}
SAMPLES = {"omop_gibleed": GIBLEED, "omop": SYNTHEA, "omop_mimic": MIMIC}
TABLES = "person|observation_period|drug_exposure|condition_occurrence|concept|concept_ancestor"


def expected_cohorts(sample, path):
    """Each definition, and the index date of each of its patients."""
    with closing(sqlite3.connect(":memory:")) as database, zipfile.ZipFile(path) as archive:
        database.create_function("regexp", 2, lambda shape, text: bool(re.match(shape, text or "")))
        for name in archive.namelist():
            if table := re.fullmatch(rf"(?i)({TABLES})\.csv", name):
                rows = pd.read_csv(
                    archive.open(name),
                    dtype={"condition_source_value": str},
                    usecols=lambda column: column.lower() in " ".join(SAMPLES[sample].values()),
                )
                if len(rows.columns):
                    rows.to_sql(table[1].lower(), database, index=False)
        for definition, sql in SAMPLES[sample].items():
            yield definition, {str(person): day for person, day in database.execute(sql)}
