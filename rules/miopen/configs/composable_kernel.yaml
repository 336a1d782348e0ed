# The configurations of the Composable Kernel (CK) solvers on CDNA. Each is the name of one instance of a C++ template,
# and for some solvers a split of the sum. Which instances exist depends on the build, so the predictions keep to the
# releases whose databases they were learned from, and later ones.
format: 1
words:
  filter: [Default, OddC, Filter1x1Pad0, Filter1x1Stride1Pad0, Filter3x3]
  scheduler: [Intrawave, Interwave]
  padding: [Default, KPadding, MPadding, NPadding, MNPadding, MKPadding, NKPadding, MNKPadding]
parts:
  ck_tile: "{block}, {tile_m}, {tile_n}, {tile_k}"
  ck_forward: "{ck_tile}, {filter}, {wave_m}, {wave_n}, {}, {}, {vector_a}, {vector_b}, {store}, {}, {}"
  ck_data: "{ck_tile}, {a_depth}, {b_depth}, {filter}, {wave_m}, {wave_n}, {}, {}, {vector_a}, {vector_b}, {}, {}"
  ck_weights: "{ck_tile}, {filter}, {a_depth}, {}, {}, {vector_a}, {}, {vector_b}, {}, {}, {}, {store}"
  ck_pipeline: "BlkGemmPipelineScheduler: {scheduler}, BlkGemmPipelineVersion: v{pipeline}"
define:
  filter_is_the_specialised_one: >-
    if filter == filter.Filter1x1Pad0 then unit_filter and no_padding
    else if filter == filter.Filter1x1Stride1Pad0 then unit_filter and no_padding and unit_stride
    else filter != filter.Filter3x3 or (c_per_group == 1 and fil_h == 3 and fil_w == 3 and (two_d or fil_d == 3))
  # Merged groups have one channel each, so that a vector runs across the groups.
  ck_divides(vector, channels): channels % vector == 0 or (merged > 1 and channels == 1 and groups % vector == 0)
  merges_whole_groups: merged <= 1 or (c_per_group == 1 and groups % merged == 0)
  ck_forward_vectors: >-
    ck_divides(vector_a, c_per_group) and c_per_group % vector_b == 0 and ck_divides(store, k_per_group)
  ck_weight_vectors: >-
    ck_divides(vector_a, k_per_group) and ck_divides(vector_b, c_per_group) and ck_divides(store, c_per_group)
  ck_largest_bytes: max(x_bytes, y_bytes, w_bytes)
  ck_image_within_2_gib: max(c * in_pixels, k * out_pixels) * x_size <= 2^31
  # MIOpen 3.6 refuses these kernels where an index passes 32 bits, which outdated entries of its own databases.
  indices_fit_int32: version < v3.6 or elements_fit_int32

  # The 2D weight gradient has had a split since 3.3. The 3D one and the 2D data gradient had none then, and have one in
  # ROCm 7.1.
  ck_split_is_recent: (backward_weights and three_d) or (backward_data and two_d)
  split_as_in_this_version: >-
    if ck_split_is_recent then (if split != 0 then version > v3.3 else build.oldest_rocm < v7.1)
    else if backward_weights then split != 0 or version < v3.3
    else split == 0 or version >= v3.6
  ck_learned_release: build.newest_rocm >= v7.1 and not tf32
  # A pipeline that prefetches needs more steps than stages, of which it has at most three.
  ck_fills_pipeline(depth, stages): pipeline <= 1 or depth > stages * tile_k * max(1, split)
  ck_weight_depth: n * out_pixels

configurations:
  - solvers: [ConvHipImplicitGemmGroupFwdXdlops, ConvHipImplicitGemm3DGroupFwdXdlops]
    spelling: "DeviceGroupedConvFwdMultipleABD_Xdl_CShuffle<{ck_forward}"
    endings: [", {merged}>", ">"]
    portable: true
    require: [filter_is_the_specialised_one, merges_whole_groups, vectors_fit_channels: ck_forward_vectors]
    predict_if: [ck_learned_release, ck_image_within_2_gib]

  - solvers: [ConvHipImplicitGemmGroupFwdXdlops, ConvHipImplicitGemm3DGroupFwdXdlops]
    spelling: "DeviceGroupedConvFwdMultipleABD_Xdl_CShuffle_V3<{ck_forward}, {ck_pipeline}"
    endings: [">", ", {merged}>"]
    require: [filter_is_the_specialised_one, merges_whole_groups, vectors_fit_channels: ck_forward_vectors]
    predict_if: [ck_learned_release, ck_image_within_2_gib, "ck_fills_pipeline(c_per_group * filter_taps, 2)"]

  - solvers: [ConvHipImplicitGemmGroupFwdXdlops, ConvHipImplicitGemm3DGroupFwdXdlops]
    spelling: "DeviceGroupedConvFwdMultipleABD_Xdl_CShuffle_V3_DirectLoad<{ck_forward}, {ck_pipeline}"
    endings: [">", ", {merged}>"]
    require: [filter_is_the_specialised_one, merges_whole_groups, vectors_fit_channels: ck_forward_vectors]
    predict_if: [build.newest_rocm >= v7.14, ck_image_within_2_gib, "ck_fills_pipeline(c_per_group * filter_taps, 2)"]

  - solvers: [ConvHipImplicitGemmGroupFwdXdlops, ConvHipImplicitGemm3DGroupFwdXdlops]
    spelling: "DeviceGroupedConvFwdMultipleD_Xdl_CShuffle_Large_Tensor<{ck_forward}>"
    portable: true
    require: [filter_is_the_specialised_one, vectors_fit_channels: ck_forward_vectors]
    predict_if: [ck_learned_release]

  - solvers: [ConvHipImplicitGemmGroupBwdXdlops, ConvHipImplicitGemm3DGroupBwdXdlops]
    spelling: "DeviceGroupedConvBwdDataMultipleD_Xdl_CShuffle_v1<{ck_data}>"
    endings: ["", "+{split}"]
    portable: true
    require:
      - split_as_in_this_version
      - filter_is_the_specialised_one
      - vectors_fit_channels: k_per_group % vector_a == 0 and c_per_group % vector_b == 0
    predict_if: [ck_learned_release, ck_image_within_2_gib]

  - solvers: [ConvHipImplicitGemmGroupBwdXdlops, ConvHipImplicitGemm3DGroupBwdXdlops]
    spelling: "DeviceGroupedConvBwdDataMultipleD_Xdl_CShuffleV3_DirectLoad<{ck_data}>"
    endings: ["", "+{split}"]
    require:
      - split_as_in_this_version
      - filter_is_the_specialised_one
      - vectors_fit_channels: k_per_group % vector_a == 0 and c_per_group % vector_b == 0
    predict_if: [build.newest_rocm >= v7.14, ck_largest_bytes < 2^31]

  - solvers: [ConvHipImplicitGemmGroupWrwXdlops, ConvHipImplicitGemm3DGroupWrwXdlops]
    spelling: "DeviceGroupedConvBwdWeight_Xdl_CShuffle<{ck_weights}>"
    endings: ["", "+{split}"]
    portable: true
    require:
      [split_as_in_this_version, filter_is_the_specialised_one, indices_fit_int32, vectors_fit_channels: ck_weight_vectors]
    predict_if: [ck_learned_release, ck_largest_bytes < 2^31]

  - solvers: [ConvHipImplicitGemmGroupWrwXdlops, ConvHipImplicitGemm3DGroupWrwXdlops]
    spelling: "DeviceGroupedConvBwdWeight_Xdl_CShuffleV3<{ck_weights}>"
    endings: ["", "+{split}"]
    require:
      [split_as_in_this_version, filter_is_the_specialised_one, indices_fit_int32, vectors_fit_channels: ck_weight_vectors]
    predict_if: [ck_learned_release, ck_largest_bytes < 2^31]

  - solvers: [ConvHipImplicitGemmGroupWrwXdlops, ConvHipImplicitGemm3DGroupWrwXdlops]
    spelling: "DeviceGroupedConvBwdWeightTwoStage_Xdl_CShuffle<{ck_weights}, {ck_pipeline}, {merged}>"
    endings: ["", "+{split}"]
    require:
      - split_as_in_this_version
      - filter_is_the_specialised_one
      - indices_fit_int32
      - merges_whole_groups
      # AMD's databases have wider vectors on one channel.
      - vectors_fit_channels: ck_weight_vectors or c_per_group == 1
    predict_if:
      - ck_weight_vectors
      - ck_learned_release
      - ck_largest_bytes < 2^31
      - merged <= 1 or k_per_group == 1
      - ck_fills_pipeline(ck_weight_depth, 2)

  - solvers: [ConvHipImplicitGemmGroupWrwXdlops, ConvHipImplicitGemm3DGroupWrwXdlops]
    spelling: >-
      DeviceGroupedConvBwdWeight_Explicit_Xdl<DeviceBatchedGemmXdlUniversal<{padding}, CRR> BlkSize: {block},
      BlkTile: {tile_m}x{tile_n}x{tile_k}, WaveTile: {wave_m}x{wave_n}, WaveMap: {}x{},
      VmemReadVec: {vector_a}x{vector_b}, {ck_pipeline}, BlkGemmPipelinePrefetchStages: {stages}>
    endings: ["", "+{split}"]
    require:
      - split_as_in_this_version
      - plain_product: unit_filter and no_padding and unit_stride
      - indices_fit_int32
      - vectors_fit_channels: k_per_group % vector_a == 0 and c_per_group % vector_b == 0
    predict_if:
      - ck_learned_release
      - ck_largest_bytes < 2^31
      - ck_fills_pipeline(ck_weight_depth, stages)
      - >-
        padding == padding.MNKPadding
        or (k_per_group % tile_m == 0 and c_per_group % tile_n == 0 and ck_weight_depth % (tile_k * max(1, split)) == 0)

  - solvers: [ConvHipImplicitGemmFwdXdlops]
    spelling: "DeviceConv2dFwdXdl_Input_N_Hi_Wi_C_Weight_K_Y_X_C_Output_N_Ho_Wo_K<{ck_tile}, {filter}, {a_depth}, {}, {},
      {}, {}, {vector_a}, {}, {vector_b}, {}>"
    portable: true
    require: [filter_is_the_specialised_one, vectors_fit_channels: c % vector_a == 0 and c % vector_b == 0]
    predict_if: [version >= v3.3, k % tile_n == 0, c * filter_taps % (tile_k * a_depth) == 0]

  - solvers: [ConvHipImplicitGemmFwdXdlops]
    spelling: "DeviceConv2dFwdXdl_C_Shuffle_Input_N_Hi_Wi_C_Weight_K_Y_X_C_Output_N_Ho_Wo_K<{ck_tile}, {filter}, {a_depth},
      {}, {}, {vector_a}, {}, {vector_b}, {}, {}, {}, {store}>"
    portable: true
    require: [filter_is_the_specialised_one, vectors_fit_channels: c % vector_a == 0 and c % vector_b == 0]
    predict_if: [version >= v3.3, k % tile_n == 0, filter == filter.OddC or c * filter_taps % (tile_k * a_depth) == 0]

  - solvers: [ConvHipImplicitGemmBwdXdlops]
    spelling: "DeviceConv2dBwdDataXdl_Input_N_Hi_Wi_C_Weight_K_Y_X_C_Output_N_Ho_Wo_K<{ck_tile}, {a_depth}, {}, {},
      {vector_a}, {}, {vector_b}, {}>"
    portable: true
    require: [vectors_fit_channels: k % vector_a == 0 and c % vector_b == 0]
    predict_if: [version >= v3.3, c % tile_n == 0, k % (tile_k * a_depth) == 0]

  - solvers: [ConvHipImplicitGemmBwdXdlops]
    spelling: "DeviceConvNdBwdDataNwcKxcNwk_Xdl<{ck_tile}, {a_depth}, {}, {}, {vector_a}, {}, {vector_b}, {}>"
    endings: ["", " {filter}"]
    portable: true
    require: [filter_is_the_specialised_one, vectors_fit_channels: k % vector_a == 0 and c % vector_b == 0]
    predict_if: [version >= v3.3, c % tile_n == 0, k % (tile_k * a_depth) == 0]
