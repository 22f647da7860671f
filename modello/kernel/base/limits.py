"""Every limit on size and time. docs/reliability.md lists them."""

MAX_COORDINATE = 1e6  # mm; beyond a kilometre, doubles no longer resolve OpenCascade's tolerance
MIN_SIZE = 1e-4  # mm
MIN_ANGLE = 1e-3  # degrees, of a revolution
MIN_TURNS = 1e-4  # of a helix
MAX_SCALE = 1e4  # of one transform, up or down
MAX_COMMANDS = 10_000  # in one call
MAX_FEATURES = 50_000  # in one document
MAX_COPIES = 5_000  # in one pattern, or holes in one feature
MAX_COPIED_SHAPES = 50_000  # holes or regions times copies
MAX_SKETCH_ENTITIES = 20_000
MAX_VARIANTS = 200_000  # rows in one batch
MAX_EXPRESSION_LENGTH = 2_000
MAX_EXPRESSION_DEPTH = 100
MAX_NAME_LENGTH = 4_000
MAX_NESTING = 32  # of the JSON in one command
MAX_FILE_BYTES = 256 * 2**20  # on disk, and again when unpacked
MAX_FILE_VALUES = 5_000_000  # numbers, texts and lists in a document's JSON
MAX_WORKER_BYTES = 4 * 2**30
MAX_REPLY_BYTES = 12_000
TIMEOUT = 45.0  # seconds
