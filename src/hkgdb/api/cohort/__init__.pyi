from .indexing import index as index
from .running import grid as grid
from .scoring import score as score
from .searching import search as search
from .simulating import simulate as simulate
