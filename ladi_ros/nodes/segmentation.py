"""The table image to a class for every pixel, by a recipe or untaught."""

from ladi_ros import inspection
from ladi_ros.config.node_settings import SegmentationSettings
from ladi_ros.msg import Capture, ClassMask, Document, Progress, TableImage
from ladi_ros.ros import handover, images, messages, qos
from ladi_ros.ros.base import LadiNode, Stage, run
from ladi_ros.segmentation.recipes.library import Library
from ladi_ros.segmentation.recipes.recipe import Recipe
from ladi_ros.srv import ListRecipes, SaveRecipe


class Segmentation(LadiNode):
    def __init__(self) -> None:
        super().__init__("segmentation")
        self.settings: SegmentationSettings = self.declare(SegmentationSettings, check=_check_default_recipe)
        self._library = Library(self.settings.recipes)
        self._in_force = Document()
        self._stage = Stage(self, Progress.SEGMENTATION)
        self._masks = self.create_publisher(ClassMask, "classes", qos.FRAMES)
        self._documents = self.create_publisher(Document, "recipe", qos.LATCHED)
        self._view = images.View(self, "class_mask")
        handover.subscribe(self, TableImage, "table", self._segment)
        self.serve(SaveRecipe, "save_recipe", self._save, diagnose=False)
        self.serve(ListRecipes, "list_recipes", self._list, diagnose=False)

    def _segment(self, table: TableImage) -> None:
        with self._stage.working(table.capture):
            placement = messages.placement_from_message(table.placement)
            recipe = self._recipe(table.capture)
            found = inspection.segment(images.to_bgr(table.image), placement, recipe, self.settings.sensitivity)
            image = images.to_message(found.mask, table.header)
            reasons = [messages.reason_to_message(reason) for reason in found.reasons]
            classes = ClassMask(header=table.header, capture=table.capture, reasons=reasons, image=image)
            handover.publish(self, self._masks, classes)
            self._view.show(image)

    def _recipe(self, capture: Capture) -> Recipe | None:
        """The capture's recipe, which is noted in the capture and published for the recorder."""
        if not (capture.hide_id or capture.locate or capture.recipe):
            capture.recipe = self.settings.default_recipe
        capture.recipe_digest = ""
        if not capture.recipe:
            return None
        recipe, content = self._library.read(capture.recipe)
        document = messages.document(capture.recipe, content)
        capture.recipe_digest = document.digest
        if document != self._in_force:
            self._in_force = document
            self._documents.publish(document)
        return recipe

    def _list(self, _: ListRecipes.Request, response: ListRecipes.Response) -> None:
        response.names = self._library.names()

    def _save(self, request: SaveRecipe.Request, _: SaveRecipe.Response) -> None:
        self._library.save(request.name, request.content.tobytes(), request.replace)


def _check_default_recipe(settings: SegmentationSettings) -> None:
    if settings.default_recipe:
        Library(settings.recipes).read(settings.default_recipe)


def main() -> int:
    return run(Segmentation, feeds_this_pc=True)
