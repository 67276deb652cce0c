"""The bounds on what a user may send, but for those that one feature keeps to itself.

`docs/reference/limits.md` lists them for users.
"""

MIB = 1024 * 1024

# Scene files
SCENE_BYTES_MAX = 64 * MIB
SCENE_VALUES_MAX = 8_000_000  # after YAML aliases are expanded; an entity takes about 20
ALIAS_VALUES_MAX = 4_000_000  # the share of those that aliases may add
NESTING_MAX = 140  # lists and mappings; each level of children takes two
DEPTH_MAX = 68  # entities within entities
PROBLEMS_SHOWN_MAX = 100
NAME_LENGTH_MAX = 128

# Scenes
ENTITIES_MAX = 250_000
LAYER_COUNT = 16
PLAYERS_MAX = 64
DESCRIPTION_LENGTH_MAX = 300
TICK_HZ_MAX = 1000
NUMBER_MAX = 1e9  # keeps squares and products of coordinates finite in float32
SIZE_MIN = 1e-6
FIELD_SIDE_MAX = 4096
FIELD_CELLS_MAX = 4096 * 4096  # over all the fields and fluids of a scene
FIELDS_MAX = 64
FLOW_SIDE_MIN = 4
ICE_PIECES_MAX = 256  # loose ones in one fluid

# Expressions, graphs and materials
EXPRESSION_LENGTH_MAX = 4096
EXPRESSION_DEPTH_MAX = 48
EXPRESSION_OPERATIONS_MAX = 2048  # on single numbers
NEIGHBOUR_REACH_MAX = 8
PARAMS_MAX = 64  # of one graph or material, or of a scene
GRAPHS_MAX = 256  # and as many sub-graphs, and materials
NODES_MAX = 2048  # run in a tick, counting repeats and sub-graphs
SUBGRAPH_DEPTH_MAX = 16
GRAPH_COST_MAX = 5e9  # operations on one cell, in a tick; the largest fluid takes 4.3e9
TEXTURES_MAX = 32  # and as many effects
MATERIAL_SOURCES_MAX = 12  # OpenGL 3.3 promises 16 texture units

# Screens
ELEMENTS_MAX = 1000  # in one variant of a screen
ELEMENT_DEPTH_MAX = 32
SCREENS_MAX = 256  # each variant counts
TEXT_LENGTH_MAX = 4096  # characters in one element
SHOWN_TEXT_LENGTH_MAX = 32_768  # in all that one view shows; typesetting takes time
CLIENT_ELEMENTS_MAX = 64  # that a viewport reports

# Images and fonts
FONTS_LISTED_MAX = 16
FILES_MAX = 4096
FILES_BYTES_MAX = 128 * MIB  # all that one scene names
IMAGE_SIDE_MAX_PX = 8192
IMAGE_PIXELS_MAX = 32 * IMAGE_SIDE_MAX_PX**2  # over a new scene's images: 8 GiB once decoded

# Art
ATLASES_MAX = 1024
FRAMES_MAX = 65_536  # in one atlas
TILE_CELLS_MAX = 4096 * 4096  # in one layer, counted in whole chunks
SCENE_CELLS_MAX = 8 * TILE_CELLS_MAX  # over its different layers, at four bytes each
POLYGON_POINTS_MAX = 10_000  # with its holes; cutting one into triangles takes quadratic time
DRAWN_CORNERS_MAX = 40_000  # in one connected part of a region or a merged tree; likewise
PARTICLES_MAX = 100_000  # alive in one emitter
SPRITE_COPIES_MAX = 65_536  # of one that tiles
SPRITE_PATCHES_MAX = 1_000_000  # frames times copies, over a scene's different sprites
SILHOUETTE_TILES_MAX = 250_000  # in one solid region, or under one merged contour
REGION_SIDE_MAX_PX = 16_384
REGION_PIXELS_MAX = 4096 * 4096
REGION_PIECES_MAX = 250_000  # rectangles; each is a shape to physics
SILHOUETTE_EDGES_MAX = 4_000_000  # of all that makes one region, or lies under one merged contour
REGION_CROSSINGS_MAX = 2 * SILHOUETTE_EDGES_MAX  # of those edges and rows of pixels
MASK_DEPTH_MAX = 8
PROPERTIES_BYTES_MAX = 64 * 1024  # of one entity, as JSON

# Light
SHADOW_TEXELS_MAX = 64_000_000  # in one picture, at four bytes each
LIGHT_INTENSITY_MAX = 1000
OCCLUDER_EDGES_MAX = 500_000  # within reach of one view

# Wind and particles
WIND_CELLS_MAX = 512 * 256
WIND_SETTLING_STEPS = 40  # before tick 0, each as long as the wind takes to cross a cell
SIMULATED_PARTICLES_MAX = 20_000  # alive in one emitter
WORLD_PARTICLES_MAX = 200_000  # simulated ones; while a world has this many, no more are born
PARTICLE_EDGES_MAX = 1_000_000  # of the shapes that one emitter's particles collide with
PREWARM_STEPS_MAX = 120  # a longer life is prewarmed in longer steps

# Running worlds
EVENT_BYTES_MAX = 4096  # of an event's data, as JSON
EVENTS_KEPT = 256  # and as many contact events
EVENTS_WAITING_MAX = 65_536  # on their way to one viewer
RESULT_BYTES_MAX = 16 * 1024  # of a finished match, as JSON
FLOW_TARGETS_MAX = 256
TIME_SCALE_MAX = 4  # a tick then simulates four times, and a replay takes as much longer
TIMERS_MAX = 100_000  # and as many tweens

# Frames
FRAME_SIDE_MAX_PX = 8192
FRAME_PIXELS_MAX = 8192 * 4096
PIXEL_RATIO_MAX = 16

# Calls
CHUNK_BYTES_MAX = MIB
MESSAGE_BYTES_MAX = 4 * MIB  # gRPC's default, so that a client needs no settings
ASSET_BYTES_MAX = 256 * MIB
RECORDING_BYTES_MAX = 1024 * MIB  # unpacked
KEY_CODE_LENGTH_MAX = 32
METADATA_BYTES_MAX = 4096  # of a stored scene, as JSON
ID_LENGTH_MAX = 64  # of a request or a viewer
PAGE_SIZE_MAX = 1000
STEP_TICKS_MAX = 1_000_000
INPUTS_PER_TICK_MAX = 4096  # for each player
INPUTS_PER_SECOND_MAX = 2000  # for each viewer of a live session
POINTERS_HELD_MAX = 32  # for each player
KEYS_HELD_MAX = 256  # for each player
VIEWERS_MAX = 256  # for each session
FRAMES_IN_FLIGHT_MAX = 16

# Previews
PREVIEW_BATCH_MAX = 1000
PREVIEW_JSON_BYTES_MAX = MIB // 2  # a scene that travels in its job
PREVIEW_BYTES_MAX = 32 * MIB
PREVIEW_TIMEOUT_MAX_S = 600
OVERRIDES_BYTES_MAX = 16 * 1024
CLIP_FRAMES_MAX = 3600
CLIP_FPS_MAX = 60
GIF_PIXELS_MAX = 64_000_000  # over all its frames, which are held until its palette is known
