// One lamp for each instance, added to the light. `lamps.py` names its attributes.
// With LEAN, which is x or y: that light, times how far it comes from along that axis. Alpha then
// has its brightness with no shadows, which steers the light that seeps into occluders.

#ifdef VERTEX
uniform mat2 to_clip;
uniform vec4 to_shadow;  // a scale and a shift
in vec4 rect;
in vec4 place;
in vec4 color;
in vec4 cone;
in vec4 fading;
noperspective out vec2 away;
noperspective out vec2 shadow_uv;
flat out vec3 arm;
flat out vec4 lamp_color, lamp_cone, lamp_fading;

void main() {
    vec2 point = mix(rect.xy, rect.zw, vec2(gl_VertexID & 1, gl_VertexID >> 1));
    gl_Position = vec4(to_clip * point, 0.0, 1.0);
    away = point - place.xy;
    shadow_uv = point * to_shadow.xy + to_shadow.zw;
    arm = vec3(place.zw, 1.0 / max(dot(place.zw, place.zw), 1e-30));
    lamp_color = color;
    lamp_cone = cone;
    lamp_fading = fading;
}
#else
uniform sampler2D shadow;
noperspective in vec2 away;
noperspective in vec2 shadow_uv;
flat in vec3 arm;
flat in vec4 lamp_color, lamp_cone, lamp_fading;
out vec4 result;

const float SLANT = 1.25;   // the tangent of the angle at which far light meets a flat surface
const float HEIGHT = 0.1;   // of a lamp's radius: nearer than this, it shines from overhead

void main() {
    vec3 light = lamp_color.rgb;
#ifndef SUN
    vec2 way = away - arm.xy * clamp(dot(away, arm.xy) * arm.z, -1.0, 1.0);
    float far = length(way);
    float left = max(1.0 - far * lamp_color.a, 0.0);
#ifdef POWER
    float faded = left;
    for (int power = 1; power < POWER; power++) faded *= left;
    light *= faded;
#else
    light *= left > 0.0 ? pow(left, lamp_fading.w) : 0.0;
    light *= smoothstep(lamp_cone.z, lamp_cone.w, dot(way, lamp_cone.xy) / max(far, 1e-30));
#endif
#ifdef SUBMERGED
    light *= exp(-lamp_fading.rgb * far);
#endif
#endif
    float unshaded = 0.0;
#ifdef LEAN
#ifdef SUN
    light *= -SLANT * lamp_cone.LEAN;
#else
    light *= -SLANT * way.LEAN / length(vec2(far, HEIGHT / lamp_color.a));
#endif
    unshaded = dot(light, vec3(1.0 / 3.0));
#endif
#ifdef SHADED
    // Rounding leaves a trace where many edges share one shadow.
    light *= clamp(1.0 - 1.002 * texture(shadow, shadow_uv).r, 0.0, 1.0);
#endif
    result = vec4(light, unshaded);
}
#endif
