#include "viewer/font.h"

#include <SDL_ttf.h>
#include <fontconfig/fontconfig.h>
#include <math.h>
#include <string.h>

#include "base/memory.h"

typedef struct {
    TTF_Font *ttf;
    int pixels;
} Face;

typedef struct CachedText {
    char *text;
    int pixels, wrap_pixels;
    bool bold, used;
    SDL_Texture *texture; /* NULL if there is nothing to show. */
    int w, h;
    struct CachedText *next;
} CachedText;

struct Font {
    Canvas *canvas;
    Face regular, bold;
    CachedText *cache;
};

/* Fontconfig returns the closest match, so this works if any font at all is installed. */
static TTF_Font *open_font(FcConfig *config, const char *name) {
    FcPattern *wanted = FcNameParse((const FcChar8 *)name);
    if (!wanted) return NULL;
    FcConfigSubstitute(config, wanted, FcMatchPattern);
    FcDefaultSubstitute(wanted);
    FcResult result;
    FcPattern *found = FcFontMatch(config, wanted, &result);
    FcPatternDestroy(wanted);
    if (!found) return NULL;
    FcChar8 *path = NULL;
    int index = 0;
    FcPatternGetString(found, FC_FILE, 0, &path);
    FcPatternGetInteger(found, FC_INDEX, 0, &index);
    TTF_Font *ttf = path ? TTF_OpenFontIndex((const char *)path, 12, index) : NULL;
    FcPatternDestroy(found);
    if (ttf) TTF_SetFontHinting(ttf, TTF_HINTING_LIGHT_SUBPIXEL);
    return ttf;
}

Font *font_create(Canvas *canvas, Error *error) {
    if (TTF_Init() != 0) {
        error_set(error, ERROR_UNAVAILABLE, "SDL2_ttf could not start: %s", TTF_GetError());
        return NULL;
    }
    Font *font = NEW(Font);
    font->canvas = canvas;
    FcConfig *config = FcInitLoadConfigAndFonts();
    if (config) {
        font->regular.ttf = open_font(config, "DejaVu Sans,sans-serif:scalable=true");
        font->bold.ttf = open_font(config, "DejaVu Sans,sans-serif:bold:scalable=true");
        FcConfigDestroy(config);
    }
    if (font->regular.ttf && font->bold.ttf) return font;
    error_set(error, ERROR_NOT_FOUND, "no font was found: install one, such as fonts-dejavu-core");
    font_destroy(font);
    return NULL;
}

void font_evict_unused(Font *font) {
    for (CachedText **link = &font->cache; *link;) {
        CachedText *entry = *link;
        if (entry->used) {
            entry->used = false;
            link = &entry->next;
            continue;
        }
        *link = entry->next;
        if (entry->texture) SDL_DestroyTexture(entry->texture);
        free(entry->text);
        free(entry);
    }
}

void font_destroy(Font *font) {
    if (!font) return;
    while (font->cache) font_evict_unused(font);
    if (font->regular.ttf) TTF_CloseFont(font->regular.ttf);
    if (font->bold.ttf) TTF_CloseFont(font->bold.ttf);
    TTF_Quit();
    free(font);
}

/* Setting a size empties the font's glyph cache, so the size is set only when it changes. */
static TTF_Font *sized(Face *face, int pixels) {
    if (face->pixels != pixels) TTF_SetFontSize(face->ttf, pixels);
    face->pixels = pixels;
    return face->ttf;
}

static void render(Font *font, CachedText *entry) {
    TTF_Font *ttf = sized(entry->bold ? &font->bold : &font->regular, entry->pixels);
    SDL_Color white = color_of(WHITE, 1);
    bool fits = TTF_SizeUTF8(ttf, entry->text, &entry->w, NULL) == 0 &&
                (entry->wrap_pixels == 0 || entry->w <= entry->wrap_pixels);
    SDL_Surface *surface =
        fits ? TTF_RenderUTF8_Blended(ttf, entry->text, white)
             : TTF_RenderUTF8_Blended_Wrapped(ttf, entry->text, white, entry->wrap_pixels);
    if (!surface) return;
    entry->texture = SDL_CreateTextureFromSurface(font->canvas->renderer, surface);
    entry->w = surface->w;
    entry->h = surface->h;
    SDL_FreeSurface(surface);
}

static const CachedText *find(Font *font, const char *text, TextStyle style, float room) {
    float density = font->canvas->density;
    CachedText wanted = {.pixels = (int)fmaxf(roundf(style.size * density), 1),
                         .wrap_pixels = style.wrap ? (int)(room * density) : 0,
                         .bold = style.bold,
                         .next = font->cache};
    CachedText *entry = font->cache;
    while (entry && (entry->pixels != wanted.pixels || entry->wrap_pixels != wanted.wrap_pixels ||
                     entry->bold != wanted.bold || strcmp(entry->text, text) != 0))
        entry = entry->next;
    if (!entry) {
        wanted.text = memory_copy(text, strlen(text));
        entry = font->cache = memory_copy(&wanted, sizeof wanted);
        render(font, entry);
    }
    entry->used = true;
    return entry;
}

Point font_measure(Font *font, const char *text, TextStyle style, float room) {
    const CachedText *entry = find(font, text, style, room);
    float density = font->canvas->density;
    return (Point){(float)entry->w / density, (float)entry->h / density};
}

/* Draws as much of `entry` as fits in `box`. */
static float draw_cached(Canvas *canvas, const CachedText *entry, TextStyle style, Box box) {
    if (!entry->texture || box.w <= 0) return 0;
    float density = canvas->density;
    float w = fminf((float)entry->w, floorf(box.w * density)), h = (float)entry->h;
    float before = style.align == ALIGN_LEFT ? 0 : style.align == ALIGN_CENTRE ? 0.5F : 1;
    /* Text is sharp only when it is aligned to whole pixels. */
    float x = roundf(box.x * density + (box.w * density - w) * before);
    float y = roundf(box_centre(box).y * density - h / 2);
    canvas_image(canvas, entry->texture, (Box){0, 0, w / (float)entry->w, 1},
                 (Box){x / density, y / density, w / density, h / density},
                 color_of(style.color, 1));
    return w / density;
}

float font_draw(Font *font, const char *text, TextStyle style, Box box) {
    Canvas *canvas = font->canvas;
    const CachedText *entry = find(font, text, style, box.w);
    if ((float)entry->w <= box.w * canvas->density + 1)
        return draw_cached(canvas, entry, style, box);
    const CachedText *dots = find(font, "…", style, box.w);
    style.align = ALIGN_RIGHT;
    float cut = draw_cached(canvas, dots, style, box);
    draw_cached(canvas, entry, style, (Box){box.x, box.y, box.w - cut, box.h});
    return box.w;
}

SDL_Surface *font_render_glyph(Font *font, char character, int pixels) {
    char text[] = {character, '\0'};
    return TTF_RenderUTF8_Blended(sized(&font->bold, pixels), text, color_of(WHITE, 1));
}
