# softmax(Q K) V in one kernel, which never stores the scores. Times are in microseconds.
#
# Each of `key_heads` serves a group of the heads. Under `causal` the last query sees every key, and each query before
# it one fewer; `masked` reads a mask or a bias from a tensor. `backward` is the gradients of all three inputs.
# The constants under `with` are as in rules/vendor/products.yaml.
format: 1
operation:
  name: attention
  sizes: [batch, heads, key_heads, queries, keys, head_size, value_size]
  attributes: {mask: [none, causal, masked], pass: [forward, backward]}
  # The backward pass computes the scores again, and four products of gradients.
  flops: >
    2.0 * batch * heads * queries * keys_seen *
    (if is_backward then 3 * head_size + 2 * value_size else head_size + value_size)
  bytes: forward_bytes * (if is_backward then 2 else 1)
define:
  is_backward: pass == pass.backward
  is_causal: mask == mask.causal
  keys_seen: if is_causal then keys - (min(queries, keys) - 1) / 2.0 else keys
  forward_bytes: real(batch) * type_size * (head_size + value_size) * (real(heads) * queries + real(key_heads) * keys)
  whole_groups: heads % key_heads == 0
  fits_tiles: type_size <= 2 and max(head_size, value_size) <= 256

  # A tile has 128 queries. If there are fewer, the heads of a group share one.
  tile_queries: if queries < 128 then queries * (heads / key_heads) else queries
  tiles: batch * (if queries < 128 then key_heads else heads) * ceil_div(tile_queries, 128)
  tile_rows: min(max(real(round_up(tile_queries, 16)), least_rows), 128.0)
  # The exponentials cost as much as `softmax_size` more elements of a head.
  key_us: >
    2e6 * units * tile_rows * (round_up(head_size, 32) + round_up(value_size, 32) + softmax_size) / rate
  tile_keys: (if is_causal then keys_seen + diagonal else round_up(keys, 64)) + fill
  # With few tiles, either the longest sets the time, or the keys are split among the units.
  arithmetic_us: >
    max(tiles * tile_keys * key_us / units,
        min((keys + fill) * key_us, split_us + (fill + max(min(keys, 128), tiles * tile_keys / units)) * key_us)) +
    tail * min(tiles / real(units), 1.0) * tile_keys * key_us
  memory_us: 1e6 * forward_bytes / (bandwidth_share * bandwidth)
  forward_us: >
    launch_us + max(arithmetic_us, memory_us) +
    unhidden_share * min(arithmetic_us, memory_us) * min(arithmetic_us, memory_us) / max(arithmetic_us, memory_us)
  attention_ms: (if is_backward then backward_cost * forward_us + memory_us else forward_us) / 1000
solvers:
  - name: FusedAttention
    require:
      - whole_groups
      - fits_tiles
      - no_mask_tensor: mask != mask.masked
    estimate: attention_ms
    with: &fused
      {rate: peak_share * matrix_flops, launch_us: 6.0, peak_share: 0.75, bandwidth_share: 0.85, softmax_size: 50.0,
       least_rows: 32.0, diagonal: 64.0, fill: 128.0, split_us: 4.0, tail: 0.3, unhidden_share: 0.3, backward_cost: 2.7}

  - name: FusedMaskedAttention
    timed_as: FusedAttention
    require:
      - whole_groups
      - fits_tiles
      - mask_tensor: mask == mask.masked
    estimate: attention_ms
    with:
      <<: *fused
      rate: mask_share * peak_share * matrix_flops
      mask_share: 0.65

  # FP32 and large heads take an older kernel, with smaller tiles.
  - name: FusedWideAttention
    timed_as: FusedAttention
    require:
      - whole_groups
      - wide: not fits_tiles
    estimate: attention_ms
    with:
      <<: *fused
      rate: (if type_size <= 2 then large_head_share else wide_type_share) * peak_share * matrix_flops
      large_head_share: 0.3
      wide_type_share: 0.8
