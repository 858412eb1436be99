#include "viewer/lettering.h"

#include <SDL_ttf.h>
#include <fontconfig/fontconfig.h>
#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "viewer/theme.h"

typedef struct {
    TTF_Font *font;
    int pixels;
} Face;

typedef struct Rendered {
    char *text;
    int pixels, wrap_pixels;
    bool bold, used;
    SDL_Texture *texture; /* NULL if there is nothing to show. */
    int w, h;
    struct Rendered *next;
} Rendered;

struct Lettering {
    Canvas *canvas;
    Face regular, bold;
    Rendered *rendered;
};

/* Fontconfig gives the nearest that it has, so any font at all will do. */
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
    TTF_Font *font = path ? TTF_OpenFontIndex((const char *)path, 12, index) : NULL;
    FcPatternDestroy(found);
    if (font) TTF_SetFontHinting(font, TTF_HINTING_LIGHT_SUBPIXEL);
    return font;
}

Lettering *lettering_create(Canvas *canvas, Error *error) {
    if (TTF_Init() != 0) {
        error_set(error, ERROR_UNAVAILABLE, "SDL2_ttf could not start: %s", TTF_GetError());
        return NULL;
    }
    Lettering *lettering = NEW(Lettering);
    lettering->canvas = canvas;
    FcConfig *config = FcInitLoadConfigAndFonts();
    if (config) {
        lettering->regular.font = open_font(config, "DejaVu Sans,sans-serif:scalable=true");
        lettering->bold.font = open_font(config, "DejaVu Sans,sans-serif:bold:scalable=true");
        FcConfigDestroy(config);
    }
    if (lettering->regular.font && lettering->bold.font) return lettering;
    error_set(error, ERROR_NOT_FOUND, "no font was found: install one, such as fonts-dejavu-core");
    lettering_destroy(lettering);
    return NULL;
}

void lettering_sweep(Lettering *lettering) {
    for (Rendered **link = &lettering->rendered; *link;) {
        Rendered *entry = *link;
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

void lettering_destroy(Lettering *lettering) {
    if (!lettering) return;
    while (lettering->rendered) lettering_sweep(lettering);
    if (lettering->regular.font) TTF_CloseFont(lettering->regular.font);
    if (lettering->bold.font) TTF_CloseFont(lettering->bold.font);
    TTF_Quit();
    free(lettering);
}

/* Setting a size empties the font's own cache of glyphs, so it is done only for a change. */
static TTF_Font *sized(Face *face, int pixels) {
    if (face->pixels != pixels) TTF_SetFontSize(face->font, pixels);
    face->pixels = pixels;
    return face->font;
}

static void render(Lettering *lettering, Rendered *entry) {
    TTF_Font *font = sized(entry->bold ? &lettering->bold : &lettering->regular, entry->pixels);
    SDL_Color white = color_of(WHITE, 1);
    bool fits = TTF_SizeUTF8(font, entry->text, &entry->w, NULL) == 0 &&
                (entry->wrap_pixels == 0 || entry->w <= entry->wrap_pixels);
    SDL_Surface *surface =
        fits ? TTF_RenderUTF8_Blended(font, entry->text, white)
             : TTF_RenderUTF8_Blended_Wrapped(font, entry->text, white, entry->wrap_pixels);
    if (!surface) return;
    entry->texture = SDL_CreateTextureFromSurface(lettering->canvas->renderer, surface);
    entry->w = surface->w;
    entry->h = surface->h;
    SDL_FreeSurface(surface);
}

static const Rendered *find(Lettering *lettering, const char *text, TextStyle style, float room) {
    float density = lettering->canvas->density;
    Rendered wanted = {.pixels = (int)fmaxf(roundf(style.size * density), 1),
                       .wrap_pixels = style.wrap ? (int)(room * density) : 0,
                       .bold = style.bold,
                       .next = lettering->rendered};
    Rendered *entry = lettering->rendered;
    while (entry && (entry->pixels != wanted.pixels || entry->wrap_pixels != wanted.wrap_pixels ||
                     entry->bold != wanted.bold || strcmp(entry->text, text) != 0))
        entry = entry->next;
    if (!entry) {
        wanted.text = memory_copy(text, strlen(text));
        entry = lettering->rendered = memory_copy(&wanted, sizeof wanted);
        render(lettering, entry);
    }
    entry->used = true;
    return entry;
}

Point lettering_measure(Lettering *lettering, const char *text, TextStyle style, float room) {
    const Rendered *entry = find(lettering, text, style, room);
    float density = lettering->canvas->density;
    return (Point){(float)entry->w / density, (float)entry->h / density};
}

/* Draws as much of `entry` as fits in `box`. */
static float draw_rendered(Canvas *canvas, const Rendered *entry, TextStyle style, Box box) {
    if (!entry->texture || box.w <= 0) return 0;
    float density = canvas->density;
    float w = fminf((float)entry->w, floorf(box.w * density)), h = (float)entry->h;
    float before = style.align == ALIGN_LEFT ? 0 : style.align == ALIGN_CENTRE ? 0.5F : 1;
    /* Only on whole pixels is text sharp. */
    float x = roundf(box.x * density + (box.w * density - w) * before);
    float y = roundf(box_centre(box).y * density - h / 2);
    canvas_image(canvas, entry->texture, (Box){0, 0, w / (float)entry->w, 1},
                 (Box){x / density, y / density, w / density, h / density},
                 color_of(style.color, 1));
    return w / density;
}

float lettering_draw(Lettering *lettering, const char *text, TextStyle style, Box box) {
    Canvas *canvas = lettering->canvas;
    const Rendered *entry = find(lettering, text, style, box.w);
    if ((float)entry->w <= box.w * canvas->density + 1)
        return draw_rendered(canvas, entry, style, box);
    const Rendered *dots = find(lettering, "…", style, box.w);
    style.align = ALIGN_RIGHT;
    float cut = draw_rendered(canvas, dots, style, box);
    draw_rendered(canvas, entry, style, (Box){box.x, box.y, box.w - cut, box.h});
    return box.w;
}

SDL_Surface *lettering_glyph(Lettering *lettering, char character, int pixels) {
    char text[] = {character, '\0'};
    return TTF_RenderUTF8_Blended(sized(&lettering->bold, pixels), text, color_of(WHITE, 1));
}
