#version 460

layout(set = 0, binding = 0) readonly buffer Memory0 { uint memory0[]; }; // the memory whose address is at byte 0x140 of constant buffer 0
layout(set = 0, binding = 1) buffer Memory1 { uint memory1[]; }; // the memory whose address is at byte 0x150 of constant buffer 0
layout(set = 0, binding = 2) uniform Constants0 { // constant buffer 0
    layout(offset = 8) uint c0_z;
} constants0;
layout(set = 0, binding = 3) uniform Constants2 { uvec4 constants2[64]; }; // constant buffer 2

layout(local_size_x = 64, local_size_y = 1, local_size_z = 1) in;

uint load_uint_memory0(uint index) {
    return index < uint(memory0.length()) ? memory0[index] : 0u;
}

uint load_uint_constants2(uint index) {
    return index < 256u ? constants2[index / 4u][index % 4u] : 0u;
}

void store_uint_memory1(uint index, uint value) {
    if (index < uint(memory1.length())) { memory1[index] = value; }
}

void main() {
    uint sum = gl_WorkGroupID.x * constants0.c0_z + gl_LocalInvocationID.x;
    uint scaled = sum * 12u;
    uint total = 0u;
    uint bits39 = 1u;
    uint state = sum;
    uint bits97;
    while (true) {
        uint data = load_uint_memory0((scaled + total) & 0x3fffffffu);
        uint index = data & 0xffu;
        bool test = index > 12u;
        int num = int(bits39);

        if (test) {
            bits97 = state;
            bits39 = ~bits39;
        } else {
            uint row = load_uint_constants2(index);
            uint bits99 = data >> 8;
            switch (row) {
                case 288u: {
                    bits97 = state ^ (bits99 | bits39);
                    break;
                }
                case 336u: {
                    bits97 = state + bits99;
                    break;
                }
                case 376u: {
                    bits97 = bits99 * state + bits39;
                    break;
                }
                case 440u: {
                    bits97 = state;
                    bits39 ^= state >> (bits99 & 31u);
                    break;
                }
                case 480u: {
                    bits97 = bitfieldReverse(state);
                    bits39 = uint(num + bitCount(bits97));
                    break;
                }
                case 496u: {
                    bits97 = state;
                    bits39 = uint(num + bitCount(bits97));
                    break;
                }
                case 536u: {
                    total += state & 1u;
                    bits97 = state;
                    break;
                }
                case 592u: {
                    bits97 = max(state, bits99);
                    break;
                }
                case 632u: {
                    bits97 = state;
                    bits39 = load_uint_memory0(bits99 & 0x3ffu);
                    break;
                }
                case 704u: {
                    uint bits88 = bits99 & 31u;
                    uint delta51 = 32u - bits88;
                    uint bits32 = (bits39 << bits88) | (delta51 < 32u ? state >> (delta51 & 31u) : 0u);
                    uint delta85 = bits88 - 32u;
                    bits97 = bits32 | (delta85 < 32u ? state << (delta85 & 31u) : 0u);
                    break;
                }
                case 752u: {
                    bits97 = state;
                    bits39 = ~bits39;
                    break;
                }
                case 784u: {
                    bits97 = state;
                    bits39 -= state;
                    break;
                }
                default: {
                    bits97 = bits39;
                    bits39 = state;
                    break;
                }
            }
        }

        total++;
        if (total >= 12u) break;
        state = bits97;
    }

    store_uint_memory1((sum * 2u) & 0x3fffffffu, bits97);
    store_uint_memory1(((sum * 8u) >> 2) + 1u, bits39);
}
