"""The minimax critic, the actor that follows it, and the arrival bound."""
