"""Tables of edges, in the plain layout and the published ones."""

from fuzz.graph_files import check_import

SEEDS = [
    b"disease,symptom,importance\nflu,fever,0.5\nInfluenza,pyrexia,0.25\ngout,a|b,1e-3\n",
    b"disease_id;symptom_id;score\nDOID:8469;HP:0001945;0,5\nICD10CM:J11;X:1;1\n",
    b'Diseases,Symptoms\nflu,"fever (0.5), pain (left) (0.25)"\ngout,rash (1)\n',
    b'Diseases,Symptoms\nflu,"fever, cough; rash"\ngout,pain\n',
    b"Disease\tSymptom\nUMLS:C1_flu^UMLS:C2_grippe\tUMLS:C3_fever\n\tUMLS:C4_a^UMLS:C5_b\n",
    b"doid,disease,mesh,symptom,disease_cui\nDOID:1,gout,D1,,C1\n,gout,D2,rash,\n",
]


def one_input(data: bytes) -> None:
    check_import("edges.csv", data)
