# A rotation that drops the least correlated directions (Smith et al., 2017).
extends: xing
solver: {share: 0.9}
