// A normal map, turned and mirrored into the world as its quad is. Red and green get the normal's
// x and y about a middle of 128, and blue how much of the pixel has one. So black is flat.

#ifdef VERTEX
uniform mat2 to_clip;
in vec4 top;    // its left corner, and its right
in vec4 bottom;
in vec2 shown;  // its opacity, and whether it wants the nearest texel
in vec4 uvs;
in float page;
noperspective out vec3 texel;
flat out vec4 axes;  // the picture's right and up
flat out vec2 look;

void main() {
    bool is_right = (gl_VertexID & 1) == 1, is_low = gl_VertexID > 1;
    vec4 edge = is_low ? bottom : top;
    gl_Position = vec4(to_clip * (is_right ? edge.zw : edge.xy), 0.0, 1.0);
    texel = vec3(is_right ? uvs.z : uvs.x, is_low ? uvs.w : uvs.y, page);
    axes = vec4(normalize(top.zw - top.xy), normalize(top.xy - bottom.xy));
    look = shown;
}
#else
uniform sampler2DArray sheet;
noperspective in vec3 texel;
flat in vec4 axes;
flat in vec2 look;
out vec4 result;

const float MIDDLE = 128.0 / 255.0;

void main() {
    vec2 texels = vec2(textureSize(sheet, 0).xy);
    vec2 at = mix(texel.xy, (floor(texel.xy * texels) + 0.5) / texels, look.y);
    vec4 own = texture(sheet, vec3(at, texel.z)) * look.x;
    vec2 lean = own.rg - MIDDLE * own.a;
    result = vec4(lean.x * axes.xy + lean.y * axes.zw + MIDDLE * own.a, own.a, own.a);
}
#endif
