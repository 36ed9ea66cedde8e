@group(0) @binding(0) var<storage> buffer0: array<u32>; // the buffer whose descriptor is at byte 0x0 from the pointer in user data 2
@group(0) @binding(1) var<storage, read_write> buffer1: array<u32>; // the buffer whose descriptor is at byte 0x10 from the pointer in user data 2

@compute @workgroup_size(64, 1, 1)
fn main(@builtin(global_invocation_id) global_id: vec3u) {
    var data = load_uint_buffer0(global_id.x);
    var count = 0u;
    var most = data;
    while data != 1 {
        data = select(data * 3 + 1, data >> 1, (data & 1) == 0);
        most = max(most, data);
        count++;
    }
    store_uint2_buffer1(global_id.x * 2, vec2u(count, most));
}

fn load_uint_buffer0(index: u32) -> u32 {
    return select(0u, buffer0[index], index < arrayLength(&buffer0));
}

fn store_uint_buffer1(index: u32, value: u32) {
    if (index < arrayLength(&buffer1)) { buffer1[index] = value; }
}

fn store_uint2_buffer1(index: u32, value: vec2u) {
    store_uint_buffer1(index, value.x);
    store_uint_buffer1(index + 1u, value.y);
}
