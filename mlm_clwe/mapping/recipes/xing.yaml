# A rotation of unit vectors (Xing et al., 2015).
extends: zhang
normalise: [unit]
