# A rotation, then retrofitting to the dictionary and to mutual neighbours (Zhang et al., 2020).
extends: procrustes
retrofit: {}
