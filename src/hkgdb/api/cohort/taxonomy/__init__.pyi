from .rating import agreement as agreement
from .rating import sheets as sheets
from .rating import show as show
from .tagging import tag as tag
from .topic_sets import drop as drop
from .topic_sets import export as export
from .topic_sets import load as load
