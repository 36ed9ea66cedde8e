struct Constants0 {
    c0_xy: vec2f,
    c0_z: f32,
    c0_w: f32,
    c1_x: f32,
}

@group(1) @binding(0) var<uniform> constants0: Constants0; // the buffer whose descriptor is at byte 0x0 from the pointer in user data 2
@group(1) @binding(1) var texture0: texture_2d<f32>; // the image whose descriptor is at byte 0x20 from the pointer in user data 2
@group(1) @binding(2) var sampler0: sampler; // the sampler whose descriptor is at byte 0x70 from the pointer in user data 2

@fragment
fn main(@location(0) uv: vec4f) -> @location(0) vec4f {
    let tex0_45 = textureSampleLevel(texture0, sampler0, uv.xy, 0.0).xyz;
    let root14 = sqrt(dot(tex0_45, vec3f(0.299, 0.587, 0.114)));
    let tex0_62 = textureSampleLevel(texture0, sampler0, uv.xy, 0.0, vec2i(0, -1)).xyz;
    let root90 = sqrt(dot(tex0_62, vec3f(0.299, 0.587, 0.114)));
    let tex0_95 = textureSampleLevel(texture0, sampler0, uv.xy, 0.0, vec2i(0, 1)).xyz;
    let root52 = sqrt(dot(tex0_95, vec3f(0.299, 0.587, 0.114)));
    let tex0_17 = textureSampleLevel(texture0, sampler0, uv.xy, 0.0, vec2i(-1, 0)).xyz;
    let root44 = sqrt(dot(tex0_17, vec3f(0.299, 0.587, 0.114)));
    let tex0_77 = textureSampleLevel(texture0, sampler0, uv.xy, 0.0, vec2i(1, 0)).xyz;
    let root59 = sqrt(dot(tex0_77, vec3f(0.299, 0.587, 0.114)));
    let most26 = max(max(max(root90, root52), max(root44, root59)), root14);
    let least = min(min(min(root90, root52), min(root44, root59)), root14);
    let delta13 = most26 - least;
    var v84: vec4f;
    if delta13 < max(constants0.c0_w, constants0.c0_z * most26) {
        v84 = vec4f(tex0_45, 0.0);
    } else {
        let scaled33 = root14 * 2.0;
        let tex0_91 = textureSampleLevel(texture0, sampler0, uv.xy, 0.0, vec2i(-1)).xyz;
        let root72 = sqrt(dot(tex0_91, vec3f(0.299, 0.587, 0.114)));
        let tex0_14 = textureSampleLevel(texture0, sampler0, uv.xy, 0.0, vec2i(1, -1)).xyz;
        let root41 = sqrt(dot(tex0_14, vec3f(0.299, 0.587, 0.114)));
        let magnitude = abs(root72 + root41 - root90 * 2.0);
        let sum38 = abs(root44 + root59 - scaled33) * 2.0 + magnitude;
        let tex0_26 = textureSampleLevel(texture0, sampler0, uv.xy, 0.0, vec2i(-1, 1)).xyz;
        let root43 = sqrt(dot(tex0_26, vec3f(0.299, 0.587, 0.114)));
        let tex0_33 = textureSampleLevel(texture0, sampler0, uv.xy, 0.0, vec2i(1)).xyz;
        let root22 = sqrt(dot(tex0_33, vec3f(0.299, 0.587, 0.114)));
        let sum63 = root90 + root52;
        let sum37 = abs(sum63 - scaled33) * 2.0 + abs(root72 + root43 - root44 * 2.0);
        let sum53 = sum37 + abs(root41 + root22 - root59 * 2.0);
        let test79 = sum38 + abs(root43 + root22 - root52 * 2.0) <= sum53;
        let choice30 = select(root59, root52, test79);
        let choice12 = select(root44, root90, test79);
        let test39 = abs(choice30 - root14) < abs(choice12 - root14);
        let choice88 = select(choice30, choice12, test39);
        let scaled10 = abs(choice88 - root14) * 0.25;
        let choice79 = select(0.0, constants0.c0_xy.y, test79);
        let v30 = vec2f(select(constants0.c0_xy.x, 0.0, test79), choice79);
        let choice37 = select(v30, -v30, test39);
        let sum28 = choice37 * 0.5 + uv.xy;
        let delta40 = constants0.c0_xy - v30;
        let tex0_28 = textureSampleLevel(texture0, sampler0, sum28 - delta40, 0.0).xyz;
        let scaled43 = (root14 + choice88) * 0.5;
        var delta74 = sqrt(dot(tex0_28, vec3f(0.299, 0.587, 0.114))) - scaled43;
        var real60: f32;
        if scaled10 <= abs(delta74) {
            real60 = 1.0;
        } else {
            let tex0_44 = textureSampleLevel(texture0, sampler0, sum28 - delta40 * 2.0, 0.0).xyz;
            delta74 = sqrt(dot(tex0_44, vec3f(0.299, 0.587, 0.114))) - scaled43;
            if scaled10 <= abs(delta74) {
                real60 = 2.0;
            } else {
                let tex0_48 = textureSampleLevel(texture0, sampler0, sum28 - delta40 * 3.5, 0.0).xyz;
                delta74 = sqrt(dot(tex0_48, vec3f(0.299, 0.587, 0.114))) - scaled43;
                if scaled10 <= abs(delta74) {
                    real60 = 3.5;
                } else {
                    let tex0_19 = textureSampleLevel(texture0, sampler0, sum28 - delta40 * 5.0, 0.0).xyz;
                    delta74 = sqrt(dot(tex0_19, vec3f(0.299, 0.587, 0.114))) - scaled43;
                    if scaled10 <= abs(delta74) {
                        real60 = 5.0;
                    } else {
                        let tex0_51 = textureSampleLevel(texture0, sampler0, sum28 - delta40 * 7.0, 0.0).xyz;
                        delta74 = sqrt(dot(tex0_51, vec3f(0.299, 0.587, 0.114))) - scaled43;
                        if scaled10 <= abs(delta74) {
                            real60 = 7.0;
                        } else {
                            let tex0_40 = textureSampleLevel(texture0, sampler0, sum28 - delta40 * 9.0, 0.0).xyz;
                            delta74 = sqrt(dot(tex0_40, vec3f(0.299, 0.587, 0.114))) - scaled43;
                            if scaled10 <= abs(delta74) {
                                real60 = 9.0;
                            } else {
                                let tex0_79 = textureSampleLevel(texture0, sampler0, sum28 - delta40 * 13.0, 0.0).xyz;
                                delta74 = sqrt(dot(tex0_79, vec3f(0.299, 0.587, 0.114))) - scaled43;
                                if scaled10 <= abs(delta74) {
                                    real60 = 13.0;
                                } else {
                                    let tex0_42 = textureSampleLevel(texture0, sampler0, sum28 - delta40 * 21.0, 0.0).xyz;
                                    delta74 = sqrt(dot(tex0_42, vec3f(0.299, 0.587, 0.114))) - scaled43;
                                    real60 = 21.0;
                                }
                            }
                        }
                    }
                }
            }
        }

        let tex0_32 = textureSampleLevel(texture0, sampler0, sum28 + delta40, 0.0).xyz;
        var delta70 = sqrt(dot(tex0_32, vec3f(0.299, 0.587, 0.114))) - scaled43;
        var real42: f32;
        if scaled10 <= abs(delta70) {
            real42 = 1.0;
        } else {
            let tex0_85 = textureSampleLevel(texture0, sampler0, delta40 * 2.0 + sum28, 0.0).xyz;
            delta70 = sqrt(dot(tex0_85, vec3f(0.299, 0.587, 0.114))) - scaled43;
            if scaled10 <= abs(delta70) {
                real42 = 2.0;
            } else {
                let tex0_59 = textureSampleLevel(texture0, sampler0, delta40 * 3.5 + sum28, 0.0).xyz;
                delta70 = sqrt(dot(tex0_59, vec3f(0.299, 0.587, 0.114))) - scaled43;
                if scaled10 <= abs(delta70) {
                    real42 = 3.5;
                } else {
                    let tex0_27 = textureSampleLevel(texture0, sampler0, delta40 * 5.0 + sum28, 0.0).xyz;
                    delta70 = sqrt(dot(tex0_27, vec3f(0.299, 0.587, 0.114))) - scaled43;
                    if scaled10 <= abs(delta70) {
                        real42 = 5.0;
                    } else {
                        let tex0_30 = textureSampleLevel(texture0, sampler0, delta40 * 7.0 + sum28, 0.0).xyz;
                        delta70 = sqrt(dot(tex0_30, vec3f(0.299, 0.587, 0.114))) - scaled43;
                        if scaled10 <= abs(delta70) {
                            real42 = 7.0;
                        } else {
                            let tex0_88 = textureSampleLevel(texture0, sampler0, delta40 * 9.0 + sum28, 0.0).xyz;
                            delta70 = sqrt(dot(tex0_88, vec3f(0.299, 0.587, 0.114))) - scaled43;
                            if scaled10 <= abs(delta70) {
                                real42 = 9.0;
                            } else {
                                let tex0_84 = textureSampleLevel(texture0, sampler0, delta40 * 13.0 + sum28, 0.0).xyz;
                                delta70 = sqrt(dot(tex0_84, vec3f(0.299, 0.587, 0.114))) - scaled43;
                                if scaled10 <= abs(delta70) {
                                    real42 = 13.0;
                                } else {
                                    let tex0_23 = textureSampleLevel(texture0, sampler0, delta40 * 21.0 + sum28, 0.0).xyz;
                                    delta70 = sqrt(dot(tex0_23, vec3f(0.299, 0.587, 0.114))) - scaled43;
                                    real42 = 21.0;
                                }
                            }
                        }
                    }
                }
            }
        }

        let test37 = real60 < real42;
        let delta28 = 0.5 - select(real42, real60, test37) / (real60 + real42);
        let choice24 = select(0.0, delta28, (select(delta70, delta74, test37) < 0.0) != (root14 < scaled43));
        let sum24 = (sum63 + root44 + root59) * 2.0 + root72 + root41 + root43 + root22;
        let eased = smoothstep(0.0, 1.0, abs(sum24 * (1.0 / 12.0) - root14) / delta13);
        let most80 = max(choice24, eased * eased * constants0.c1_x);
        let tex0_67 = textureSampleLevel(texture0, sampler0, choice37 * most80 + uv.xy, 0.0).xyz;
        v84 = vec4f(tex0_67, most80 + real60 + real42 * 0.25);
    }

    return v84;
}
