#version 460
#extension GL_EXT_samplerless_texture_functions : require

layout(set = 0, binding = 0, rgba32f) uniform writeonly image2D image1; // the image whose descriptor is at byte 0x80 from the pointer in user data 2
layout(set = 0, binding = 2) uniform Constants0 { // the buffer whose descriptor is at byte 0x0 from the pointer in user data 2
    vec2 c0_xy;
    float c0_z;
    float c0_w;
    float c1_x;
    float c1_y;
    float c1_z;
    float c1_w;
    int c2_x;
    int c2_y;
} constants0;
layout(set = 0, binding = 3) uniform Parameters { // the words load(user[2], 0x80, 0x24), load(user[2], 0x80, 0x28), load(user[2], 0x80, 0x2c)
    uint c0_x;
    uint c0_y;
    uint c0_z;
} parameters;
layout(set = 0, binding = 4) uniform texture2D texture0; // the image whose descriptor is at byte 0x20 from the pointer in user data 2
shared float lds[648];

layout(local_size_x = 16, local_size_y = 16, local_size_z = 1) in;

// Zeros outside the texture.
vec4 fetch_texture0(ivec2 coord) {
    ivec2 extent = ivec2(textureSize(texture0, 0));
    if (min(coord.x, coord.y) < 0 || coord.x >= extent.x || coord.y >= extent.y) { return vec4(0); }
    return texelFetch(texture0, coord, 0);
}

// Truncates and saturates. A NaN gives 0.
int to_int(float x) {
    if (abs(x) < 2147483648.0) { return int(x); }
    if (x > 0.0) { return 0x7fffffff; }
    return x < 0.0 ? ~0x7fffffff : 0;
}

ivec2 to_int(vec2 a) {
    return ivec2(to_int(a.x), to_int(a.y));
}

// Zero times anything is zero, even times infinity.
float multiply_legacy(float x, float y) {
    return x == 0.0 || y == 0.0 ? 0.0 : x * y;
}

// Anything to the power of zero is one.
float pow_legacy(float x, float y) {
    return exp2(multiply_legacy(log2(x), y));
}

void store_float_lds(uint index, float value) {
    if (index < 648u) { lds[index] = value; }
}

void store_float2_lds(uint index, vec2 value) {
    store_float_lds(index, value.x);
    store_float_lds(index + 1u, value.y);
}

float load_float_lds(uint index) {
    return index < 648u ? lds[index] : 0.0;
}

vec2 load_float2_lds(uint index) {
    return vec2(load_float_lds(index), load_float_lds(index + 1u));
}

void main() {
    ivec2 delta66 = ivec2(gl_WorkGroupID.xy * 16u - 1u);

    for (uint i = gl_LocalInvocationIndex; i < 324u; i += 256u) {
        float scaled85 = constants0.c0_z * constants0.c0_w;
        ivec2 sum83 = delta66 + ivec2(uvec2(i % 18u, i / 18u));
        uint bits89 = (parameters.c0_x >> 30) | ((parameters.c0_y & 0x3fffu) << 2);
        uvec2 sum97 = uvec2(bits89, (parameters.c0_y >> 14) & 0xffffu) + 1u;
        ivec2 most69 = ivec2(max(sum97 >> ((parameters.c0_z >> 12) & 15u), 1u));
        ivec2 choice83 = parameters.c0_x == 0u ? ivec2(0) : most69;
        ivec2 delta46 = choice83 - 1;
        ivec2 coord40 = min(max(sum83, 0), delta46);
        float tex0_89 = fetch_texture0(coord40).x;
        float delta95 = constants0.c0_w - constants0.c0_z;
        float ratio14 = scaled85 / (constants0.c0_w - tex0_89 * delta95);
        float power97;
        if (ratio14 > 6.9) {
            power97 = 1.0;
        } else {
            ivec2 sum55 = sum83 + 1;
            ivec2 coord59 = ivec2(coord40.x, min(max(sum55.y, 0), delta46.y));
            float tex0_44 = fetch_texture0(coord59).x;
            ivec2 coord39 = ivec2(min(max(sum55.x, 0), delta46.x), coord40.y);
            float tex0_83 = fetch_texture0(coord39).x;
            vec2 ratio53 = scaled85 / (constants0.c0_w - vec2(tex0_44, tex0_83) * delta95);
            vec2 delta23 = ratio14 - ratio53;
            ivec2 delta98 = sum83 - 1;
            ivec2 coord54 = ivec2(coord40.x, min(max(delta98.y, 0), delta46.y));
            float tex0_14 = fetch_texture0(coord54).x;
            ivec2 coord18 = ivec2(min(max(delta98.x, 0), delta46.x), coord40.y);
            float tex0_54 = fetch_texture0(coord18).x;
            vec2 ratio54 = scaled85 / (constants0.c0_w - vec2(tex0_14, tex0_54) * delta95);
            vec2 delta94 = ratio54 - ratio14;
            vec2 real42 = vec2(choice83);
            float scaled55 = constants0.c0_xy.x * ((float(sum55.x) + 0.5) * 2.0 / real42.x - 1.0);
            vec2 scaled65 = constants0.c0_xy * ((vec2(sum83) + 0.5) * 2.0 / real42 - 1.0);
            vec2 scaled18 = scaled65 * ratio14;
            float delta44 = scaled65.y * ratio53.y - scaled18.y;
            vec3 v35 = vec3(scaled55 * ratio53.y - scaled18.x, delta23.y, delta44);
            float scaled10 = constants0.c0_xy.x * ((float(delta98.x) + 0.5) * 2.0 / real42.x - 1.0);
            float delta76 = scaled18.y - scaled65.y * ratio54.y;
            vec3 v74 = vec3(scaled18.x - scaled10 * ratio54.y, delta94.y, delta76);
            vec3 choice93 = abs(delta23.y) < abs(delta94.y) + 0.001 ? v35 : v74;
            float delta62 = scaled65.x * ratio53.x - scaled18.x;
            float scaled70 = constants0.c0_xy.y * ((float(sum55.y) + 0.5) * 2.0 / real42.y - 1.0);
            vec3 v37 = vec3(delta62, delta23.x, scaled70 * ratio53.x - scaled18.y);
            float delta48 = scaled18.x - scaled65.x * ratio54.x;
            float scaled99 = constants0.c0_xy.y * ((float(delta98.y) + 0.5) * 2.0 / real42.y - 1.0);
            vec3 v50 = vec3(delta48, delta94.x, scaled18.y - scaled99 * ratio54.x);
            vec3 choice42 = abs(delta23.x) < abs(delta94.x) + 0.001 ? v37 : v50;
            vec3 dir = normalize(cross(choice93, choice42));
            uvec2 num = uvec2(sum83);
            uint sum28 = (num.x & 3u) * 0x9e3779b1u + (num.y & 3u) * 0x85ebca77u;
            uint hash74 = (sum28 ^ (sum28 >> 16)) * 0x7feb352du;
            uint hash30 = (hash74 ^ (hash74 >> 15)) * 0x846ca68bu;
            float ratio77 = float((hash30 ^ (hash30 >> 16)) >> 8) / 16777216.0;
            uint sum70 = num.y * 0x85ebca77u + num.x * 0x9e3779b1u + 0x665786a8u;
            uint hash23 = (sum70 ^ (sum70 >> 16)) * 0x7feb352du;
            uint hash99 = (hash23 ^ (hash23 >> 15)) * 0x846ca68bu;
            float ratio76 = float((hash99 ^ (hash99 >> 16)) >> 8) / 16777216.0;
            float ratio64 = constants0.c1_x * 0.5 * real42.x / (constants0.c0_xy.x * ratio14);
            float most34 = max(ratio64 / float(constants0.c2_y + 1), 1.0);
            float square = constants0.c1_x * constants0.c1_x;
            float total = 0.0;
            float real86 = float(constants0.c2_x);
            for (int j = 0; j < constants0.c2_x; j++) {
                float delta84 = (float(j) + ratio77) * 6.2831855 / real86 - 3.1415927;
                float cosine = cos(delta84);
                float sine = sin(delta84);
                float real46 = constants0.c1_y;
                for (int k = 0; k < constants0.c2_y; k++) {
                    vec2 whole = roundEven(vec2(cosine, sine) * ((float(k) + ratio76) * most34 + 1.0));
                    ivec2 sum75 = sum83 + to_int(whole);
                    float tex0_33 = fetch_texture0(min(max(sum75, 0), delta46)).x;
                    float ratio58 = scaled85 / (constants0.c0_w - tex0_33 * delta95);
                    vec2 scaled76 = constants0.c0_xy * ((vec2(sum75) + 0.5) * 2.0 / real42 - 1.0) * ratio58;
                    vec3 delta37 = vec3(scaled76.x, ratio14, scaled76.y) - vec3(scaled18.x, ratio58, scaled18.y);
                    float len_sq = dot(delta37, delta37);
                    float scaled67 = dot(dir, delta37) * inversesqrt(len_sq);
                    if (real46 < scaled67 && !(square < len_sq)) {
                        total += (scaled67 - real46) * (1.0 - len_sq / square);
                        real46 = scaled67;
                    }
                }
            }
            power97 = pow_legacy(clamp(1.0 - total * 2.0 / real86, 0.01, 1.0), constants0.c1_z);
        }

        store_float2_lds(i * 2u, vec2(power97, ratio14));
    }

    barrier();
    ivec2 size1 = imageSize(image1);

    if (gl_GlobalInvocationID.x < uint(size1.x) && gl_GlobalInvocationID.y < uint(size1.y)) {
        ivec2 coord49 = ivec2(gl_GlobalInvocationID.xy);
        uint index = (gl_LocalInvocationID.y * 18u + gl_LocalInvocationID.x) * 2u;
        vec2 data88 = load_float2_lds(index);
        vec2 data49 = load_float2_lds(index + 38u);
        float power57 = exp2(-1.0 - abs(data88.y - data49.y) * constants0.c1_w);
        vec2 data30 = load_float2_lds(index + 2u);
        float power55 = exp2(-0.5 - abs(data30.y - data49.y) * constants0.c1_w);
        vec2 data57 = load_float2_lds(index + 4u);
        float power29 = exp2(-1.0 - abs(data57.y - data49.y) * constants0.c1_w);
        float sum30 = data88.x * power57 + data30.x * power55 + data57.x * power29;
        vec2 data75 = load_float2_lds(index + 36u);
        float power16 = exp2(-0.5 - abs(data75.y - data49.y) * constants0.c1_w);
        vec2 data23 = load_float2_lds(index + 40u);
        float power43 = exp2(-0.5 - abs(data23.y - data49.y) * constants0.c1_w);
        float sum36 = sum30 + data75.x * power16 + data49.x + data23.x * power43;
        vec2 data65 = load_float2_lds(index + 72u);
        float power26 = exp2(-1.0 - abs(data65.y - data49.y) * constants0.c1_w);
        vec2 data62 = load_float2_lds(index + 74u);
        float power99 = exp2(-0.5 - abs(data62.y - data49.y) * constants0.c1_w);
        vec2 data24 = load_float2_lds(index + 76u);
        float power22 = exp2(-1.0 - abs(data24.y - data49.y) * constants0.c1_w);
        float sum95 = sum36 + data65.x * power26 + data62.x * power99 + data24.x * power22;
        float sum51 = power57 + 1.0 + power55 + power29 + power16 + power43 + power26 + power99 + power22;
        float scaled24 = constants0.c0_z * constants0.c0_w;
        uint bits28 = (parameters.c0_x >> 30) | ((parameters.c0_y & 0x3fffu) << 2);
        uvec2 sum11 = uvec2(bits28, (parameters.c0_y >> 14) & 0xffffu) + 1u;
        ivec2 most89 = ivec2(max(sum11 >> ((parameters.c0_z >> 12) & 15u), 1u));
        ivec2 choice21 = parameters.c0_x == 0u ? ivec2(0) : most89;
        ivec2 delta72 = choice21 - 1;
        ivec2 coord28 = min(max(coord49, 0), delta72);
        float tex0_22 = fetch_texture0(coord28).x;
        float delta56 = constants0.c0_w - constants0.c0_z;
        float ratio18 = scaled24 / (constants0.c0_w - tex0_22 * delta56);
        ivec2 sum33 = ivec2(gl_GlobalInvocationID.xy + 1u);
        ivec2 coord24 = ivec2(coord28.x, min(max(sum33.y, 0), delta72.y));
        float tex0_21 = fetch_texture0(coord24).x;
        ivec2 coord41 = ivec2(min(max(sum33.x, 0), delta72.x), coord28.y);
        float tex0_17 = fetch_texture0(coord41).x;
        vec2 ratio25 = scaled24 / (constants0.c0_w - vec2(tex0_21, tex0_17) * delta56);
        vec2 delta88 = ratio18 - ratio25;
        ivec2 delta632 = ivec2(gl_GlobalInvocationID.xy - 1u);
        ivec2 coord19 = ivec2(coord28.x, min(max(delta632.y, 0), delta72.y));
        float tex0_56 = fetch_texture0(coord19).x;
        ivec2 coord74 = ivec2(min(max(delta632.x, 0), delta72.x), coord28.y);
        float tex0_58 = fetch_texture0(coord74).x;
        vec2 ratio13 = scaled24 / (constants0.c0_w - vec2(tex0_56, tex0_58) * delta56);
        vec2 delta41 = ratio13 - ratio18;
        vec2 real36 = vec2(choice21);
        float scaled69 = constants0.c0_xy.x * ((float(sum33.x) + 0.5) * 2.0 / real36.x - 1.0);
        vec2 scaled36 = constants0.c0_xy * ((vec2(coord49) + 0.5) * 2.0 / real36 - 1.0);
        vec2 scaled48 = scaled36 * ratio18;
        float delta43 = scaled36.y * ratio25.y - scaled48.y;
        vec3 v97 = vec3(scaled69 * ratio25.y - scaled48.x, delta43, delta88.y);
        float scaled43 = constants0.c0_xy.x * ((float(delta632.x) + 0.5) * 2.0 / real36.x - 1.0);
        float delta15 = scaled48.y - scaled36.y * ratio13.y;
        vec3 v94 = vec3(scaled48.x - scaled43 * ratio13.y, delta15, delta41.y);
        vec3 choice13 = abs(delta88.y) < abs(delta41.y) + 0.001 ? v97 : v94;
        float scaled38 = constants0.c0_xy.y * ((float(sum33.y) + 0.5) * 2.0 / real36.y - 1.0);
        float delta14 = scaled36.x * ratio25.x - scaled48.x;
        vec3 v28 = vec3(scaled38 * ratio25.x - scaled48.y, delta14, delta88.x);
        float scaled88 = constants0.c0_xy.y * ((float(delta632.y) + 0.5) * 2.0 / real36.y - 1.0);
        float delta20 = scaled48.x - scaled36.x * ratio13.x;
        vec3 v88 = vec3(scaled48.y - scaled88 * ratio13.x, delta20, delta41.x);
        vec3 choice86 = abs(delta88.x) < abs(delta41.x) + 0.001 ? v28 : v88;
        vec3 across = cross(choice13.zyx, choice86.zxy);
        float scaled79 = across.y * inversesqrt(dot(across, across));
        vec4 v85 = vec4(sum95 / sum51, data49.x, scaled79, sum51);
        imageStore(image1, coord49, v85);
    }
}
