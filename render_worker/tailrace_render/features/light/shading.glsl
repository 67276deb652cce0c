// The parts of a picture, lit and put together. With EXCESS: only the light that blooms.

#ifdef NORMALS
#define RELIEF(each) each(normals) each(direct) each(solid) each(lean_x) each(lean_y)
#else
#define RELIEF(each)
#endif
#define INPUTS(each) each(lit) each(backdrop) each(unlit) each(glow) each(light) each(bloom) RELIEF(each)
#include "/core/filters/cover.glsl"

#ifdef FRAGMENT
#include "/core/filters/srgb.glsl"

#ifdef EXCESS
// Its target reaches beyond the picture. Without a mirror, a spark on the edge would fill that.
#undef HERE
#define HERE(name) texture(name, 1.0 - abs(1.0 - abs(name##_uv)))
#endif

uniform vec3 background;
uniform float exposure;
uniform float threshold;
uniform float glow_strength;

vec3 tone_mapped(vec3 x) {
#if defined(REINHARD)
    x = x / (1.0 + x);
#elif defined(FILMIC)
    // Narkowicz's fit to the ACES curve.
    x = x * (2.51 * x + 0.03) / (x * (2.43 * x + 0.59) + 0.14);
#endif
    return min(x, 1.0);
}

#ifdef NORMALS
uniform vec3 ambient;

// Lambert's law, scaled so that a flat surface is as bright as one with no normal map.
vec3 light_here() {
    vec3 light = HERE(light).rgb, stored = HERE(normals).rgb;
    vec2 lean = (stored.rg * 255.0 - 128.0 * stored.b) / 127.0;
    float facing = sqrt(max(1.0 - dot(lean, lean), 0.0));
    vec4 along_x = HERE(lean_x), along_y = HERE(lean_y);
    vec3 straight = min(HERE(direct).rgb, light);
    vec3 in_open = max(straight * facing + along_x.rgb * lean.x + along_y.rgb * lean.y, 0.0);
    // Lamps do not reach into an occluder, so there they only say where its light comes from.
    vec3 seeped = max(light - ambient, 0.0);
    vec2 way = vec2(along_x.a, along_y.a);
    way /= max(max(length(way), dot(seeped, vec3(1.0 / 3.0))), 1e-4);
    vec3 in_solid = seeped * max(facing + dot(way, lean), 0.0);
    return light + mix(in_open - straight, in_solid - seeped, HERE(solid).r);
}
#else
vec3 light_here() {
    return HERE(light).rgb;
}
#endif

void main() {
    vec4 own = HERE(lit);
    vec3 plain = vec3(0.0);
#ifdef BACKDROP
    vec4 behind = HERE(backdrop);
    plain = (1.0 - own.a) * behind.rgb;
    own = vec4(own.rgb + (1.0 - own.a) * (1.0 - behind.a) * background, 1.0);
#endif
#ifdef ALBEDO
    result = own;
#else
    vec3 shown = to_linear(min(own.rgb, 1.0)) * light_here() * exposure;
#ifdef EXCESS
    result = vec4(max(shown - threshold, 0.0), 1.0);
#ifdef GLOW
    result.rgb += glow_strength * to_linear(min(HERE(glow).rgb, 1.0));
#endif
    result = min(result, 60000.0);
#else
#ifdef UNLIT
    plain += HERE(unlit).rgb;
#endif
#ifdef GLOW
    plain += HERE(glow).rgb;
#endif
    vec3 color = to_srgb(tone_mapped(shown)) + plain;
#ifdef BLOOM
    // Squares stand in for linear light here, and leave a colour as it is where nothing blooms.
    color = sqrt(color * color + HERE(bloom).rgb);
#endif
    color = min(color, 1.0);
    result = vec4(color, max(own.a, max(color.r, max(color.g, color.b))));
#endif
#endif
}
#endif
