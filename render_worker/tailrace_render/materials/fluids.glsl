// Dye over clear water. Dye is premultiplied, and as opaque as its strongest channel.

#ifdef VERTEX
#include "grid_quad.glsl"
#else
uniform sampler2D dye;
uniform vec4 water;  // premultiplied
in vec2 uv;
out vec4 result;

void main() {
    vec3 ink = texture(dye, uv).rgb;
    float opacity = max(ink.r, max(ink.g, ink.b));
    // Thin dye shows more than its share, as real dye does. Full strength is left as it is.
    vec4 shown = vec4(ink, opacity) * (2.0 - opacity);
    result = shown + (1.0 - shown.a) * water;
}
#endif
