diagnostic(off, derivative_uniformity);

struct Constants0 {
    c0_xy: vec2f,
    c0_zw: vec2f,
}

@group(1) @binding(0) var<uniform> constants0: Constants0; // the buffer whose descriptor is at byte 0x0 from the pointer in user data 2
@group(1) @binding(1) var texture0: texture_2d<f32>; // the image whose descriptor is at byte 0x20 from the pointer in user data 2
@group(1) @binding(2) var sampler0: sampler; // the sampler whose descriptor is at byte 0x70 from the pointer in user data 2

@fragment
fn main(@location(0) attribute0: vec4f) -> @location(0) vec4f {
    return textureSample(texture0, sampler0, constants0.c0_zw + constants0.c0_xy * attribute0.xy);
}
