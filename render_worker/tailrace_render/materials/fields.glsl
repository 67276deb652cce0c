// A field's values through a colour ramp, with contour lines. Three or four are a colour.

#ifdef VERTEX
#include "grid_quad.glsl"
#else
uniform sampler2D field;
uniform int channels;
uniform vec2 value_range;
uniform vec4 stops[8];  // premultiplied
uniform int stop_count;
uniform float contours;  // their spacing, or 0 for none
in vec2 uv;
out vec4 result;

void main() {
    vec4 values = texture(field, uv);
    if (channels > 2) {
        values = clamp(values, 0.0, 1.0);
        result = vec4(values.rgb * values.a, values.a);
        return;
    }
    float value = channels == 1 ? values.r : length(values.rg);
    float share = clamp((value - value_range.x) / (value_range.y - value_range.x), 0.0, 1.0);
    float place = share * float(stop_count - 1);
    int below = min(int(place), stop_count - 2);
    result = mix(stops[below], stops[below + 1], place - float(below));

    float steps = value / max(contours, 1e-20);
    float steps_per_px = length(vec2(dFdx(steps), dFdy(steps)));
    // A flat stretch has no contour, and lines closer than 3 pixels would only be noise.
    if (contours > 0.0 && steps_per_px > 1e-5 && steps_per_px < 0.33) {
        float away_px = abs(steps - round(steps)) / steps_per_px;
        float line = (round(steps) == 0.0 ? 0.7 : 0.25) * clamp(1.1 - away_px, 0.0, 1.0);
        result = mix(result, vec4(0.0, 0.0, 0.0, 1.0), line);
    }
}
#endif
