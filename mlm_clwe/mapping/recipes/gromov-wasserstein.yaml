# Match the distances within each language (Alvarez-Melis and Jaakkola, 2018).
seed: gromov-wasserstein
