"""The one map around the wearer. All that is called clear, unseen or in the way is read from it."""
