// A picture from a sheet. With MIXED, the sampler is linear and some instances want the nearest texel.
// With SHEARED, a pixel may span many texels along a diagonal. With DISTANCES, the picture is a whole
// sprite, whose quad grows by its material's margin.

#ifdef VERTEX
uniform mat2 to_clip;
in vec4 top;     // its left corner, and its right
in vec4 bottom;
in vec4 uvs;
in vec4 color;
in vec2 page;    // and whether it wants the nearest texel
noperspective out vec3 texel;  // which spares llvmpipe a division
flat out vec4 tint;
flat out float is_nearest;
#if defined(SHEARED) || defined(DISTANCES)
flat out vec4 texel_limits;
#endif

#ifdef MATERIAL
uniform vec2 origin;
in vec4 span;
out vec2 position;
out vec2 uv;
flat out vec2 size;
#endif

#ifdef DISTANCES
uniform vec4 picture_span;  // as span, but with the clear margin that the sheet leaves out
uniform vec2 grows;         // 1 for each axis along which the margin is drawn
uniform float reach;
uniform mat3 to_cells;      // from uv
out vec2 cell;
flat out float cell_size;
#endif

// A pixel that is centred on a texel's edge must take the same texel wherever the picture lies in
// its sheet. This is well over rounding errors, and in a shared sheet 1/1024 of a texel.
const float TIE_BREAK = 1.0 / 1048576.0;

void main() {
    bool is_right = (gl_VertexID & 1) == 1, is_low = gl_VertexID > 1;
    vec4 edge = is_low ? bottom : top;
    vec2 point = is_right ? edge.zw : edge.xy;
    gl_Position = vec4(to_clip * point, 0.0, 1.0);
    texel = vec3(is_right ? uvs.z : uvs.x, is_low ? uvs.w : uvs.y, page.x);
    is_nearest = page.y;
#if defined(SHEARED) || defined(DISTANCES)
    texel_limits = uvs + TIE_BREAK * is_nearest;
#endif
#ifdef MATERIAL
    tint = color;
    uv = vec2(is_right ? span.z : span.x, is_low ? span.w : span.y);
    size = vec2(distance(top.xy, top.zw), distance(top.xy, bottom.xy)) / abs(span.zw - span.xy);
#ifdef DISTANCES
    vec2 extent = span.zw - span.xy;
    mat2 from_uv = mat2((top.zw - top.xy) / extent.x, (bottom.xy - top.xy) / extent.y);
    vec2 outward = sign(extent) * vec2(is_right ? 1.0 : -1.0, is_low ? 1.0 : -1.0);
    uv = vec2(is_right ? picture_span.z : picture_span.x, is_low ? picture_span.w : picture_span.y);
    uv += outward * grows * reach * size.yx / abs(determinant(from_uv));
    point = top.xy + from_uv * (uv - span.xy);
    gl_Position.xy = to_clip * point;
    texel.xy = mix(uvs.xy, uvs.zw, (uv - span.xy) / extent);
    cell = (to_cells * vec3(uv, 1.0)).xy;
    // Only the longer side's length in cells has not been rounded.
    vec2 shown = abs(picture_span.zw - picture_span.xy);
    vec2 sides = vec2(size.x, abs(determinant(from_uv)) / size.x) * shown;
    vec2 cells = abs(vec2(to_cells[0].x, to_cells[1].y)) * shown;
    cell_size = max(sides.x, sides.y) / max(cells.x, cells.y);
#endif
    position = origin + point;
#else
    tint = vec4(color.rgb, 1.0) * color.a;
#endif
    texel.xy += TIE_BREAK * is_nearest;
}
#else
uniform sampler2DArray sheet;
noperspective in vec3 texel;
flat in vec4 tint;
flat in float is_nearest;
#if defined(SHEARED) || defined(DISTANCES)
flat in vec4 texel_limits;
#endif
#ifdef DISTANCES
uniform sampler2D distances;
in vec2 cell;
flat in float cell_size;
#endif

#ifdef MATERIAL
#include "/core/drawing/material.glsl"
#else
out vec4 result;
#endif

vec4 sample_at(vec2 at) {
#ifdef MIXED
    vec2 texels = vec2(textureSize(sheet, 0).xy);
    at = mix(at, (floor(at * texels) + 0.5) / texels, is_nearest);
#endif
    return texture(sheet, vec3(at, texel.z));
}

#ifdef SHEARED
const float SAMPLES_MAX = 32.0;

// Anisotropic filtering: the mean of samples along the line on which the pixel spans most texels.
vec4 filtered() {
    vec2 texels = vec2(textureSize(sheet, 0).xy);
    vec2 across = dFdx(texel.xy) * texels, down = dFdy(texel.xy) * texels;
    vec2 longer = length(across) > length(down) ? across : down;
    float count = length(longer) > 2.0 ? min(ceil(length(longer)), SAMPLES_MAX) : 1.0;
    vec4 sum = vec4(0.0);
    for (float n = 0.5; n < count; n++) {
        vec2 at = texel.xy + (n / count - 0.5) * longer / texels;
        sum += sample_at(clamp(at, texel_limits.xy, texel_limits.zw));
    }
    return sum / count;
}
#else
vec4 filtered() {
    return sample_at(texel.xy);
}
#endif

void main() {
    vec4 own = filtered();
#if defined(DISTANCES)
    // A sheet's border repeats the picture's edge, so a hair beyond it is still safe to show.
    vec2 beyond = max(texel_limits.xy - texel.xy, texel.xy - texel_limits.zw);
    own *= float(max(beyond.x, beyond.y) < 1e-6);
    float away = texture(distances, cell / vec2(textureSize(distances, 0))).r * cell_size;
    float drawn = max(own.a, margin > 0.0 ? share_inside(away - margin) : 0.0);
    vec3 color = own.a > 0.0 ? straight(own).rgb : vec3(1.0);
    apply_material(vec4(color, 1.0) * tint, away, own.a, drawn);
#elif defined(MATERIAL)
    apply_material(vec4(straight(own).rgb, 1.0) * tint, (0.5 - own.a) * in_pixel);
#elif defined(MIN)
    own *= tint;
    result = vec4(own.rgb + 1.0 - own.a, 1.0);
#elif defined(UNTINTED)
    result = own;
#else
    result = own * tint;
#endif
}
#endif
