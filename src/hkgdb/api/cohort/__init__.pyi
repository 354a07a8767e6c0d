from .indexing import index as index
from .running import grid as grid
from .searching import search as search
