"""A table of NHAMCS, mentions, notes, visits or 0/1 columns gives sound records or a message."""

import hkgdb
from fuzz.files import written

COMPILED = True
SEEDS = [
    b"YEAR,HOSPCODE,PATCODE,VMONTH,AGE,SEX,RFV1,RFV2,DIAG1,PRDIAG1\n"
    b"2021,1,1,12,40,1,10100,-9,J189,2\n2015,1,2,-9,0,2,14400,21100,4019-,1\n",
    b"record_id,kind,concept,assertion,patient_id\n1,disease,flu,,7\n1,symptom,x,negated,7\n2,,,,\n",
    b"note_id,text,visit_id,date,icd\n1,No fever.,v,2024-01-31,J45\n2,Cough,,,\n",
    b'record_id,dx1,dx2,icd_version,cc,sex\n1,"R05, 486",E8490,9,rash,f\nTotal,,,,,\n',
    b"prognosis,d_flu,symptom:fever,itching\nasthma,1,no,x\nJ45,0,1,\n",
]


def one_input(data: bytes) -> None:
    with written("table.csv", data) as path:
        summary = hkgdb.ingest(path, "fuzzed", replace=True)
    records = hkgdb.get_dataset("fuzzed")
    assert len(records) == summary.records == records.details["record_id"].nunique()
    for matrix in (records.diseases, records.symptoms):
        matrix.check_format(full_check=True)
        assert matrix.has_canonical_format
