# Match the distances within each language (Alvarez-Melis and Jaakkola, 2018).
# Departures: the uniform plan competes with 63 random starts on 30 principal axes of 500 words.
# These grow to 4,000 words through mutual CSLS neighbours, which also give the final rotation. The
# entropy is relative to the gradient's spread.
seed: gromov-wasserstein
