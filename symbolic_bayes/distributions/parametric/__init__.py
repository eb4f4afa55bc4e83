"""What a ``Family`` rests on: its compiled declaration, its keywords, its checks and its fit."""
