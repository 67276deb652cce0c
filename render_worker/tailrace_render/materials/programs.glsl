// Shapes coloured by a scene's material. `programs.py` puts its code at the pragma.

#ifdef VERTEX
#include "outline_quad.glsl"

uniform vec2 origin;
out vec2 position;
out vec2 uv;
flat out vec4 shape_color;
flat out vec2 size;

void main() {
    vec2 own_reach = place_corner();
    vec2 corner = vec2(gl_VertexID & 1, gl_VertexID >> 1) - 0.5;
    uv = 0.5 + corner * (1.0 + own_reach / box.xy);
    position = origin + centre + point;
    shape_color = color;
    size = 2.0 * box.xy * vec2(length(axes.xy), length(axes.zw));
}
#else
#include "distance.glsl"

uniform float margin;
uniform float in_pixel;
uniform float in_t;
in vec2 point;
in vec2 position;
in vec2 uv;
flat in vec4 shape_axes;
flat in vec3 shape_box;
flat in vec4 shape_color;
flat in vec2 size;
out vec4 result;

float in_distance, in_coverage;
#define in_x position.x
#define in_y position.y
#define in_u uv.x
#define in_v uv.y
#define in_width size.x
#define in_height size.y
#define in_red shape_color.r
#define in_green shape_color.g
#define in_blue shape_color.b
#define in_alpha shape_color.a

// An image is filtered premultiplied, so that clear pixels lend no colour.
vec4 straight(vec4 texel) {
    return vec4(texel.rgb / max(texel.a, 1e-6), texel.a);
}

#pragma program

void main() {
    in_distance = outline_distance(point, shape_axes, shape_box);
    in_coverage = clamp(0.5 - in_distance / in_pixel, 0.0, 1.0);
    vec4 value = evaluate();
#if COMPONENTS == 1
    value = vec4(value.rrr, 1.0);
#elif COMPONENTS == 3
    value.a = 1.0;
#endif
#ifndef UNBOUNDED
    value = mix(clamp(value, 0.0, 1.0), vec4(0.0), isnan(value));
#endif

#ifdef MIN
#ifndef UNBOUNDED
    value = vec4(mix(vec3(1.0), value.rgb, value.a), 1.0);
#endif
    result = in_distance <= margin ? value : vec4(1e30);
#else
#ifndef PREMULTIPLIED
    value.rgb *= value.a;
#endif
    float drawn = clamp(0.5 - (in_distance - margin) / in_pixel, 0.0, 1.0);
    result = drawn > 0.0 ? value * drawn : vec4(0.0);
#endif
}
#endif
