"""The learners: from records to the importance of each symptom for each disease."""
