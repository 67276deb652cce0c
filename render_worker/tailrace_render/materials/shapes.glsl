// Shapes, antialiased from their exact distance. With DISTANCE, that distance itself.

uniform mat2 to_clip;
uniform float margin;  // world units drawn round each shape: a pixel, or a field's reach

#ifdef VERTEX
in vec4 axes;
in vec2 centre;
in vec3 box;
in vec4 color;
out vec2 point;
flat out vec4 shape_axes;
flat out vec3 shape_box;
flat out vec4 premultiplied;

void main() {
    vec2 corner = vec2(gl_VertexID & 1, gl_VertexID >> 1) * 2.0 - 1.0;
    float growth = abs(axes.x * axes.w - axes.y * axes.z);
    vec2 own_margin = margin * vec2(length(axes.zw), length(axes.xy)) / growth;
    point = mat2(axes) * (corner * (box.xy + own_margin));
    gl_Position = vec4(to_clip * (centre + point), 0.0, 1.0);
    shape_axes = axes;
    shape_box = box;
    // Across a shape w < 1 pixels wide, the ramps of its two edges add up to ((1 + w) / 2)^2.
    vec2 across_px = min(2.0 * box.xy / own_margin, 1.0);
    vec2 thinness = 4.0 * across_px / ((1.0 + across_px) * (1.0 + across_px));
    premultiplied = vec4(color.rgb, 1.0) * color.a * thinness.x * thinness.y;
}
#else
#include "distance.glsl"

in vec2 point;
flat in vec4 shape_axes;
flat in vec3 shape_box;
flat in vec4 premultiplied;
out vec4 result;

void main() {
    float signed_distance = outline_distance(point, shape_axes, shape_box);
#ifdef DISTANCE
    result = vec4(signed_distance <= margin ? signed_distance : 1e30);
#else
    result = premultiplied * clamp(0.5 - signed_distance / margin, 0.0, 1.0);
#endif
}
#endif
